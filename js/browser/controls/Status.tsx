import type { AnswerState } from '../model/answer'
import { Waiting } from '../Notices'
import { useText } from '../text'

/** What is on its way, what went wrong, and what a draft would overwrite. */
export function Status({ state: { pending, problem, conflict } }: { state: AnswerState }) {
  const text = useText()
  const { t } = text
  const conflicting = conflict !== undefined
  const theirs = conflict && [
    t(`rating.${conflict.rating}`),
    conflict.category && t(`category.${conflict.category}`),
    conflict.note,
    conflict.correction && `${t('correction.title')}: ${conflict.correction}`,
  ]

  return (
    <>
      {/* Always there, because a screen reader announces only changes to a region that it already knows. */}
      <span className="lf-notice" role="status">
        {pending && <Waiting to="save" label="saving" />}
      </span>
      {problem && !(conflicting && problem.code === 'version-conflict') && (
        <div className="lf-alert" role="alert" data-tone="error">
          {text.problem(problem)}
        </div>
      )}
      {conflicting && (
        <div className="lf-alert" role="alert" data-tone="warning">
          {text.problem({ code: 'version-conflict', current: conflict })}
          {theirs && (
            <p className="lf-stored">
              {t('editor.theirs')} {theirs.filter(Boolean).join(' · ')}
            </p>
          )}
        </div>
      )}
    </>
  )
}
