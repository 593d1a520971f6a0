import { useEffect } from 'react'
import type { Review } from '../model/review'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import { RuleFromTag } from './MakeRule'
import { RulesPanel } from './RulesPanel'

const MOST_BARS = 8

/** The commonest tags among the dislikes that match the filters, beside the rules against them. */
export function Complaints({ review }: { review: Review }) {
  const { t, number } = useText()
  const { rules } = useServices()
  const { chosen } = useStore(review)
  const { value: overview } = useStore(review.overview)
  const complaints = overview?.tags
    ?.filter(({ key, negative }) => key && negative > 0)
    .toSorted((a, b) => b.negative - a.negative)
    .slice(0, MOST_BARS)

  // Nothing announces an edit of a file, so the rules are read whenever the ratings have been.
  useEffect(() => {
    const newest = review.listing.getSnapshot().rows[0]?.record.workspace
    if (overview) void rules.read(review.filter.workspace ?? rules.getSnapshot().workspace ?? newest)
  }, [review, rules, overview])

  return (
    <div className="lf-charts">
      <figure>
        <figcaption>{t('tags.chart')}</figcaption>
        {!complaints && <div className="lf-skeleton" />}
        {complaints?.length === 0 && <p className="lf-quiet">{t('tags.none')}</p>}
        {complaints?.[0] && (
          <ul className="lf-complaints" aria-label={t('tags.chart')}>
            {complaints.map(({ key = '', negative }) => (
              <li key={key}>
                <button
                  type="button"
                  aria-pressed={chosen.tag === key}
                  onClick={() => review.choose('tag', chosen.tag === key ? '' : key)}
                >
                  #{key}
                </button>
                <span
                  data-bar="negative"
                  style={{ width: `${(100 * negative) / (complaints[0]?.negative ?? 1)}%` }}
                />
                <strong>{number(negative)}</strong>
                <RuleFromTag tag={key} />
              </li>
            ))}
          </ul>
        )}
      </figure>
      <RulesPanel />
    </div>
  )
}
