import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useId, type KeyboardEvent, type SyntheticEvent } from 'react'
import type { Item } from '../../api/types'
import type { Answer, Opinion } from '../model/answer'
import { onEscape, useBorrowedFocus } from '../Popover'
import { useServices, useStore } from '../services'
import { CATEGORIES, useText } from '../text'

const utf8 = new TextEncoder()

/** Edits a rating's note and category. The draft lives in `answer`, so it outlasts this component. */
export function Editor({ answer, draft }: { answer: Answer; draft: Opinion }) {
  const text = useText()
  const { t, number } = text
  const { problem, saving = false } = useStore(answer)
  const limit = useStore(useServices().settings)?.maxNoteBytes
  const ref = useBorrowedFocus<HTMLFormElement>('textarea')
  const counterId = useId()

  const used = utf8.encode(draft.note).length
  const tooLong = limit !== undefined && used > limit
  const conflict = problem?.code === 'version-conflict' ? problem : undefined

  function submit(event: SyntheticEvent) {
    event.preventDefault()
    if (!tooLong) void answer.save()
  }

  function onKeyDown(event: KeyboardEvent) {
    onEscape(() => answer.close())(event)
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) submit(event)
  }

  return (
    <form ref={ref} className="lf-editor" aria-busy={saving} onSubmit={submit} onKeyDown={onKeyDown}>
      <div className="lf-editor-field" data-invalid={tooLong}>
        <textarea
          rows={3}
          aria-label={t('editor.note')}
          aria-describedby={counterId}
          aria-invalid={tooLong}
          placeholder={t('editor.hint')}
          readOnly={saving}
          value={draft.note ?? ''}
          onChange={(event) => answer.type({ note: event.target.value })}
        />
        <span id={counterId} className={tooLong ? 'lf-error' : 'lf-quiet'}>
          {limit !== undefined && t('editor.bytes', { used: number(used), limit: number(limit) })}
        </span>
      </div>

      <div className="lf-categories" role="group" aria-label={t('editor.category')}>
        {CATEGORIES.map((category) => (
          <button
            key={category}
            type="button"
            aria-pressed={draft.category === category}
            onClick={() =>
              saving || answer.type({ category: draft.category === category ? undefined : category })
            }
          >
            {t(`category.${category}`)}
          </button>
        ))}
      </div>

      {(tooLong || problem) && (
        <div className="lf-alert" role="alert" data-tone={conflict && !tooLong ? 'warning' : 'error'}>
          {tooLong ? t('editor.over') : problem && text.problem(problem)}
          {conflict?.current && <StoredVersion item={conflict.current} />}
        </div>
      )}

      <div className="lf-actions">
        <span className="lf-quiet">{t('local')}</span>
        <Button size="sm" onClick={() => answer.discard()}>
          {t('cancel')}
        </Button>
        <Button size="sm" variant="primary" type="submit" disabled={tooLong}>
          {t(conflict ? 'editor.replace' : 'editor.save')}
        </Button>
      </div>
    </form>
  )
}

function StoredVersion({ item: { rating, category, note } }: { item: Item }) {
  const { t } = useText()
  const parts = [t(`rating.${rating}`), category && t(`category.${category}`), note]
  return (
    <p className="lf-stored">
      {t('editor.theirs')} {parts.filter(Boolean).join(' · ')}
    </p>
  )
}
