import type { Remotes } from '../remote'
import type { Filter, ListedRating } from '../wire'

export const LARGEST_PAGE = 1000

/** The first `count` ratings that match, in as many pages as that takes. */
export async function readRatings(
  remote: Remotes['localFeedback'],
  filter: Filter,
  count: number,
  signal?: AbortSignal,
) {
  const records: ListedRating[] = []
  let cursor: string | undefined
  let unsearched = 0
  do {
    const limit = Math.min(count - records.length, LARGEST_PAGE)
    const page = await remote.list({ filter, limit, cursor }, signal)
    records.push(...page.ratings)
    unsearched += page.unsearched ?? 0
    cursor = page.next
  } while (cursor && records.length < count)
  return { records, unsearched, hasMore: cursor !== undefined }
}
