import { CompareChart } from '../again/CompareChart'
import type { Review, Shares } from '../model/review'
import { PERIOD_MS, startOf, type Timeline } from '../model/timeline'
import { useStore } from '../services'
import { useText } from '../text'
import { Select } from './Select'
import { cssShare, ShareBar } from './ShareBar'

const NAMELESS = { model: 'chart.unknownModel', tool: 'chart.noTool', rater: 'rater.you' } as const

export function Charts({ review }: { review: Review }) {
  const { t, number } = useText()
  const { sharesBy } = useStore(review)
  const { shares, timeline } = useStore(review.overview).value ?? {}
  const remarks = (['ties', 'conflicting', 'copies', 'unread'] as const).flatMap((name) =>
    shares?.[name] ? t(`chart.${name}`, { count: number(shares[name]) }) : [],
  )
  return (
    <div className="lf-charts">
      <figure>
        <figcaption>
          <Select
            label={t('chart.by')}
            value={sharesBy}
            choices={[
              ['model', t('chart.model')],
              ['tool', t('chart.tool')],
              ['rater', t('chart.rater')],
            ]}
            onChange={(by) => review.showSharesBy(by as Shares['by'])}
          />
          <span data-legend="interval">{t('chart.interval')}</span>
        </figcaption>
        {shares?.by === sharesBy ? <ShareChart {...shares} /> : <div className="lf-skeleton" />}
      </figure>
      <figure>
        <figcaption>
          {t(`chart.${timeline?.by ?? 'day'}`)}
          <span data-legend="positive">{t('rating.positive')}</span>
          <span data-legend="negative">{t('rating.negative')}</span>
        </figcaption>
        {timeline ? <TimeChart {...timeline} /> : <div className="lf-skeleton" />}
      </figure>
      <CompareChart review={review} />
      {remarks.length > 0 && <p className="lf-quiet">{remarks.join(' ')}</p>}
    </div>
  )
}

function ShareChart({ by, groups }: Shares) {
  const { t, number, figures } = useText()
  return (
    <ul className="lf-shares" aria-label={t(`chart.${by}`)}>
      {groups.map(({ key, share, low, high, positive, total, median, agreement }) => (
        <li key={key ?? ''}>
          <span>
            <span>{key ?? t(NAMELESS[by])}</span>{' '}
            {agreement && (
              <span className="lf-quiet">
                {t('chart.agreement', {
                  agreed: number(agreement.agreed),
                  compared: number(agreement.compared),
                })}
              </span>
            )}
            {by !== 'rater' && median && (
              <span className="lf-quiet">{t('chart.median', { figures: figures(median) })}</span>
            )}
          </span>
          <ShareBar share={share} low={low} high={high} />
          <span className="lf-quiet">
            {number(positive)}/{number(total)}
          </span>
        </li>
      ))}
    </ul>
  )
}

function TimeChart({ by, groups, first, last }: Timeline) {
  const { t, number, day } = useText()
  if (groups.length === 0) return null

  const period = PERIOD_MS[by]
  const label = (start: number) => (by === 'week' ? t('chart.weekOf', { date: day(start) }) : day(start))
  const span = last + period - first
  const tallest = Math.max(...groups.map((group) => group.total))

  return (
    <div className="lf-timeline">
      <span aria-hidden>{number(tallest)}</span>
      <ol aria-label={t(`chart.${by}`)}>
        {groups.map((group) => {
          const summary = t('chart.bar', {
            date: label(startOf(group)),
            positive: number(group.positive),
            negative: number(group.negative),
          })
          const place = { left: cssShare((startOf(group) - first) / span), width: cssShare(period / span) }
          return (
            <li key={group.key} title={summary} style={place}>
              <span className="lf-unseen">{summary}</span>
              <span data-bar="negative" style={{ height: cssShare(group.negative / tallest) }} />
              <span data-bar="positive" style={{ height: cssShare(group.positive / tallest) }} />
            </li>
          )
        })}
      </ol>
      <div aria-hidden>
        <span>{label(first)}</span>
        {last > first && <span>{label(last)}</span>}
      </div>
    </div>
  )
}
