import type { Overview } from '../model/review'
import { PERIOD_MS, startOf, type Timeline } from '../model/timeline'
import { useText } from '../text'
import type { Group } from '../wire'

const cssShare = (share: number) => `${100 * share}%`

export function Charts({ overview }: { overview: Overview | undefined }) {
  const { t } = useText()
  const { models, timeline } = overview ?? {}
  return (
    <div className="lf-charts">
      <figure>
        <figcaption>
          {t('chart.models')}
          <span data-legend="interval">{t('chart.interval')}</span>
        </figcaption>
        {models ? <ModelChart groups={models} /> : <div className="lf-skeleton" />}
      </figure>
      <figure>
        <figcaption>
          {t(`chart.${timeline?.by ?? 'day'}`)}
          <span data-legend="positive">{t('rating.positive')}</span>
          <span data-legend="negative">{t('rating.negative')}</span>
        </figcaption>
        {timeline ? <TimeChart {...timeline} /> : <div className="lf-skeleton" />}
      </figure>
    </div>
  )
}

function ModelChart({ groups }: { groups: readonly Group[] }) {
  const { t, number, percent } = useText()
  return (
    <ul className="lf-models" aria-label={t('chart.models')}>
      {groups.map(({ key, share, low, high, positive, total }) => (
        <li key={key ?? ''}>
          <span>{key ?? t('chart.unknownModel')}</span>
          <span className="lf-share" aria-hidden>
            <span style={{ width: cssShare(share) }} />
            <span style={{ left: cssShare(low), width: cssShare(high - low) }} />
          </span>
          <strong>{percent(share)}</strong>
          <span className="lf-quiet">
            <span className="lf-unseen">{t('chart.interval')} </span>
            {percent(low)}–{percent(high)}
          </span>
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
