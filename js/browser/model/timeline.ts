import type { Remotes } from '../remote'
import type { Filter, Group } from '../wire'

const DAY_MS = 86_400_000
export const PERIOD_MS = { day: DAY_MS, week: 7 * DAY_MS }
/** With fewer periods than this a bar would be a slab. */
const FEWEST_BARS = 14
/** A range of more days than this is drawn by week. */
const MOST_DAYS = 62

/** Calendar days are held as their midnight in UTC, which is how `Date.parse` reads them. */
export interface Timeline {
  readonly by: keyof typeof PERIOD_MS
  readonly groups: readonly Group[]
  /** The first day of the first period, and of the last. */
  readonly first: number
  readonly last: number
}

export const startOf = (group: Group | undefined) => Date.parse(group?.key ?? '')

const mondayOf = (day: number) => day - ((new Date(day).getUTCDay() + 6) % 7) * DAY_MS

/** Ratings over time, from the first date chosen to the last. An end left open follows the ratings. */
export async function readTimeline(
  remote: Remotes['localFeedback'],
  filter: Filter,
  signal: AbortSignal,
): Promise<Timeline> {
  const { groups } = await remote.stats({ by: 'day', filter }, signal)
  const last = filter.until ? Date.parse(filter.until) : startOf(groups.at(-1))
  const first = filter.since
    ? Date.parse(filter.since)
    : Math.min(startOf(groups[0]), last - (FEWEST_BARS - 1) * DAY_MS)
  if (groups.length === 0 || last - first <= MOST_DAYS * DAY_MS) return { by: 'day', groups, first, last }

  const weeks = await remote.stats({ by: 'week', filter }, signal)
  return { by: 'week', groups: weeks.groups, first: mondayOf(first), last: mondayOf(last) }
}
