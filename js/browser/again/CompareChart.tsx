import type { Review } from '../model/review'
import { Failed } from '../Notices'
import { ShareBar } from '../page/ShareBar'
import { useStore } from '../services'
import { useText } from '../text'

/** For each pair of models, how they did on the prompts that both have answered. Absent until there is one. */
export function CompareChart({ review }: { review: Review }) {
  const { t, number } = useText()
  const { value, failure } = useStore(review.comparison)
  if (failure)
    return <Failed what="compare.failed" failure={failure} onRetry={() => review.listing.refresh()} />
  if (!value?.pairs.length) return null

  return (
    <figure className="lf-compare">
      <figcaption>
        {t('compare.title')}
        <span data-legend="interval">{t('chart.interval')}</span>
      </figcaption>
      <ul className="lf-shares" aria-label={t('compare.title')}>
        {value.pairs.map(({ model, other, wins, losses, ties, share, low, high, tooFew }) => (
          <li key={JSON.stringify([model, other])} data-too-few={tooFew}>
            <span>
              <span>{t('compare.pair', { model, other })}</span>{' '}
              <span className="lf-quiet">
                {t('compare.counts', { wins: number(wins), losses: number(losses), ties: number(ties) })}{' '}
                {tooFew && <span className="lf-tag">{t('compare.tooFew')}</span>}
              </span>
            </span>
            {share !== undefined && low !== undefined && high !== undefined && (
              <ShareBar share={share} low={low} high={high} />
            )}
          </li>
        ))}
      </ul>
      {value.unread > 0 && <p className="lf-quiet">{t('compare.unread', { count: number(value.unread) })}</p>}
    </figure>
  )
}
