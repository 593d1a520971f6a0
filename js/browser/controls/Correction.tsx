import { useState } from 'react'
import type { Answer } from '../model/answer'
import { Query } from '../model/query'
import { Failed, Waiting } from '../Notices'
import { useStore } from '../services'
import { useText } from '../text'

/** What a bad answer should have said. It starts as the answer itself, and counts once it differs. */
export function Correction({ answer, correction }: { answer: Answer; correction: string | undefined }) {
  const { t } = useText()
  const { opinion, saving = false } = useStore(answer)
  const [original] = useState(() => new Query<string>())
  const { value: start, loading, failure } = useStore(original)
  const begin = () => void original.load(() => answer.text())
  // Emptying the field removes the correction, and must not take the field away.
  const [emptied, setEmptied] = useState(false)
  const text = correction ?? (emptied ? '' : start)

  function type(typed: string) {
    setEmptied(typed === '')
    answer.type({ correction: typed === start ? undefined : typed })
  }

  if (text !== undefined) {
    return (
      <div className="lf-correction">
        <span className="lf-quiet" aria-hidden>
          {t('correction.label')}
        </span>
        <div className="lf-editor-field">
          <textarea
            rows={4}
            aria-label={t('correction.label')}
            autoFocus={start !== undefined}
            readOnly={saving}
            value={text}
            onChange={({ target }) => type(target.value)}
          />
        </div>
        {opinion?.rating === 'positive' && <span className="lf-quiet">{t('correction.unused')}</span>}
      </div>
    )
  }
  if (failure) return <Failed what="problem.answer" failure={failure} onRetry={begin} />
  if (opinion?.rating !== 'negative') return null
  return (
    <p>
      <button type="button" className="lf-link" onClick={begin}>
        {t('correction.begin')}
      </button>{' '}
      {loading && <Waiting to="load" label="loading" />}
    </p>
  )
}
