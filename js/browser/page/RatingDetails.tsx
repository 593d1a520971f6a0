import type { Row } from '../model/row'
import { Failed, Waiting } from '../Notices'
import { useStore } from '../services'
import { useText } from '../text'
import type { Translate } from '../text/en'
import type { Field, Revision } from '../wire'
import { TextSkeleton } from './TextSkeleton'
import { Entry, Turn } from './Turn'

const MARKS = { same: 'span', removed: 'del', added: 'ins' } as const

/** The whole turn, how a correction differs from its answer, and every change to the rating. */
export function RatingDetails({ row }: { row: Row }) {
  const text = useText()
  const { t } = text
  const { value, loading, failure } = useStore(row.details)

  if (failure) return <Failed what="problem.details" failure={failure} onRetry={() => row.expand(true)} />
  if (!value) {
    return (
      <div className="lf-details" role="status">
        {loading ? <TextSkeleton /> : t('problem.removed')}
        {loading && <Waiting to="load" />}
      </div>
    )
  }

  const { exchange, revisions, changed = [], rating, correction, correctionDiff } = value
  return (
    <div className="lf-details">
      {exchange.available && <Turn row={row} exchange={exchange} />}
      <ul>
        {correction && (
          <Entry label={t('correction.title')}>
            <p>
              {correctionDiff?.map(({ change, text: words }, index) => {
                const Mark = MARKS[change]
                return <Mark key={index}>{words}</Mark>
              }) ?? correction}
            </p>
            {rating === 'positive' && <span className="lf-quiet">{t('correction.unused')}</span>}
          </Entry>
        )}
        <Entry label={t('history.title')}>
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
        </Entry>
      </ul>
    </div>
  )
}

function describe(field: Field, before: Revision | undefined, after: Revision, t: Translate): string {
  const { rating, category, note } = after
  if (field === 'rating') return t(`history.${before ? 'flipped' : 'rated'}.${rating}`)
  if (field === 'note') return t(`history.note.${note ? (before?.note ? 'edited' : 'added') : 'removed'}`)
  if (field === 'correction') return t(`history.correction.${after.correction ? 'written' : 'removed'}`)
  return category
    ? t('history.category', { category: t(`category.${category}`) })
    : t('history.category.removed')
}
