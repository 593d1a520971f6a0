import { useMemo } from 'react'
import type { Field, RatingRecord, Revision } from '../../api/types'
import { useServices } from '../services'
import { useText } from '../text'
import type { Translate } from '../text/en'
import { TextSkeleton } from './TextSkeleton'
import { useQuery } from './useQuery'

/** The whole question and answer, and every change to the rating. */
export function RatingDetails({ record: { id, version } }: { record: RatingRecord }) {
  const { localFeedback } = useServices().remotes
  const text = useText()
  const { t } = text
  // Each new version has added to the history.
  const request = useMemo(() => ({ id, version }), [id, version])
  const { value: reply, failure } = useQuery(
    useMemo(() => (signal) => localFeedback.show({ id: request.id }, signal), [localFeedback, request]),
  )

  if (!reply?.ok) {
    const complaint = failure ? text.reason(failure.error) : reply && text.problem(reply.error)
    return (
      <div className="lf-details" role="status">
        {complaint ? <span className="lf-error">{complaint}</span> : <TextSkeleton />}
      </div>
    )
  }

  const { exchange, revisions, changed } = reply.value
  return (
    <dl className="lf-details">
      {exchange.available && (
        <>
          <dt>{t('row.question')}</dt>
          <dd>{exchange.question}</dd>
          <dt>{t('row.answer')}</dt>
          <dd>{exchange.answer}</dd>
        </>
      )}
      <dt>{t('history.title')}</dt>
      <dd>
        <ol className="lf-history" aria-label={t('history.title')}>
          {revisions.map((revision, index) => (
            <li key={revision.version}>
              <strong>
                {changed[index]
                  ?.map((field) => describe(field, revisions[index - 1], revision, t))
                  .join(' · ')}
              </strong>{' '}
              <span className="lf-quiet">
                {text.moment(revision.at)} · {revision.actor}
              </span>
              {changed[index]?.includes('note') && revision.note && <p>{revision.note}</p>}
            </li>
          ))}
        </ol>
      </dd>
    </dl>
  )
}

function describe(field: Field, before: Revision | undefined, after: Revision, t: Translate): string {
  const { rating, category, note } = after
  if (field === 'rating') return t(`history.${before ? 'flipped' : 'rated'}.${rating}`)
  if (field === 'note') return t(`history.note.${note ? (before?.note ? 'edited' : 'added') : 'removed'}`)
  return category
    ? t('history.category', { category: t(`category.${category}`) })
    : t('history.category.removed')
}
