import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useMemo } from 'react'
import type { Filter, Group, Stats } from '../../api/types'
import type { Remotes } from '../remote'
import { useServices } from '../services'
import { useText } from '../text'
import { useQuery, type Query } from './useQuery'

const DAY_MS = 86_400_000
const PERIOD_MS = { day: DAY_MS, week: 7 * DAY_MS }
/** With fewer periods than this a bar would be a slab. */
const FEWEST_BARS = 14
/** Ratings spread over more days than this are drawn by week. */
const MOST_DAYS = 62

interface Timeline extends Stats {
  readonly by: keyof typeof PERIOD_MS
}

interface Props {
  settled: { readonly filter: Filter } | undefined
  models: Query<Stats>
  onRetry(): void
}

const startOf = (group: Group | undefined) => Date.parse(group?.key ?? '')
const cssShare = (share: number) => `${100 * share}%`

export function Charts({ settled, models, onRetry }: Props) {
  const { localFeedback } = useServices().remotes
  const { t, reason } = useText()
  const timeline = useQuery(
    useMemo(
      () => settled && ((signal) => readTimeline(localFeedback, settled.filter, signal)),
      [localFeedback, settled],
    ),
  )

  const failure = models.failure ?? timeline.failure
  if (failure) {
    return (
      <div className="lf-alert lf-actions" role="alert" data-tone="error">
        <span>
          {t('chart.failed')} · {reason(failure.error)}
        </span>
        <Button variant="outline" size="sm" onClick={onRetry}>
          {t('retry')}
        </Button>
      </div>
    )
  }

  return (
    <div className="lf-charts">
      <figure>
        <figcaption>
          {t('chart.models')}
          <span data-legend="interval">{t('chart.interval')}</span>
        </figcaption>
        {models.value ? <ModelChart {...models.value} /> : <div className="lf-skeleton" />}
      </figure>
      <figure>
        <figcaption>
          {t(`chart.${timeline.value?.by ?? 'day'}`)}
          <span data-legend="positive">{t('rating.positive')}</span>
          <span data-legend="negative">{t('rating.negative')}</span>
        </figcaption>
        {timeline.value ? <TimeChart {...timeline.value} /> : <div className="lf-skeleton" />}
      </figure>
    </div>
  )
}

async function readTimeline(
  remote: Remotes['localFeedback'],
  filter: Filter,
  signal: AbortSignal,
): Promise<Timeline> {
  const { groups } = await remote.stats({ by: 'day', filter }, signal)
  const long = startOf(groups.at(-1)) - startOf(groups[0]) > MOST_DAYS * DAY_MS
  return long
    ? { by: 'week', ...(await remote.stats({ by: 'week', filter }, signal)) }
    : { by: 'day', groups }
}

function ModelChart({ groups }: Stats) {
  const { t, number, percent } = useText()
  return (
    <ul className="lf-models" aria-label={t('chart.models')}>
      {groups.map(({ key, share, low, high, positive, total }) => (
        <li key={key ?? ''}>
          <span title={key}>{key ?? t('chart.unknownModel')}</span>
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

function TimeChart({ by, groups }: Timeline) {
  const { t, number, day } = useText()
  if (groups.length === 0) return null

  const period = PERIOD_MS[by]
  const last = startOf(groups.at(-1))
  const first = Math.min(startOf(groups[0]), last - (FEWEST_BARS - 1) * period)
  const span = last + period - first
  const tallest = Math.max(...groups.map((group) => group.total))

  return (
    <div className="lf-timeline">
      <span aria-hidden>{number(tallest)}</span>
      <ol aria-label={t(`chart.${by}`)}>
        {groups.map((group) => {
          const summary = t('chart.bar', {
            date: day(startOf(group)),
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
        <span>{day(first)}</span>
        <span>{day(last)}</span>
      </div>
    </div>
  )
}
