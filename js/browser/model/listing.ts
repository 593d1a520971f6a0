import type { Remotes } from '../remote'
import type { Filter, ListedRating } from '../wire'
import { answerKey, type Answers } from './answers'
import { tick } from './clock'
import { failureOf, type Failure } from './failure'
import { Live } from './live'
import { LARGEST_PAGE, readRatings } from './pages'
import { Row } from './row'

const PAGE_SIZE = 25
const PREVIEW_CHARS = 400

/** What the user asked to see. */
interface Request {
  readonly filter: Filter
  readonly askedAt: number
  readonly abort: AbortController
  count: number
}

export interface ListingState {
  /** The last rows read. They stay while newer ones load. */
  readonly rows: readonly Row[]
  /** Rows from under an earlier filter that hold a draft or an offer to undo. */
  readonly aside: readonly Row[]
  readonly hasMore?: boolean
  /** How many ratings were passed over because their logs could not be searched. */
  readonly unsearched?: number
  readonly cancelled?: boolean
  /** What the user waits for. A refresh goes on unseen. */
  readonly loading?: 'rows' | 'more' | undefined
  readonly failed?: { readonly part: 'rows' | 'more' | 'text'; readonly failure: Failure } | undefined
}

/** The ratings that match a filter: the rows first, then their conversation text. */
export class Listing extends Live<ListingState> {
  readonly #remote: Remotes['localFeedback']
  readonly #answers: Answers
  readonly #settled: (filter: Filter | undefined) => void
  #request: Request
  /** The request that the rows answer. */
  #shown: Request | undefined

  /** Slower queries wait for `settled`, which is given the filter of the rows, if there are any. */
  constructor(filter: Filter, remotes: Remotes, answers: Answers, settled: (filter?: Filter) => void) {
    super({ rows: [], aside: [], loading: 'rows' })
    this.#remote = remotes.localFeedback
    this.#answers = answers
    this.#settled = settled
    this.#request = requestFor(filter)
  }

  search(filter: Filter): void {
    this.#request.abort.abort()
    this.#request = requestFor(filter)
    this.retry()
  }

  retry(): void {
    this.update({ loading: 'rows', failed: undefined, cancelled: false })
    this.refresh()
  }

  /** Stops the host's search. Nothing more is read until the next. */
  cancel(): void {
    this.#request.abort.abort()
    this.#clear({ cancelled: true })
  }

  more(): void {
    const { loading, failed } = this.getSnapshot()
    if (loading) return
    if (failed?.part !== 'more') this.#request.count += PAGE_SIZE
    this.update({ loading: 'more', failed: undefined })
    this.refresh()
  }

  protected async read() {
    const request = this.#request
    const { count, abort } = request
    const before = this.getSnapshot()
    let part: 'rows' | 'more' | 'text' = (before.loading ?? before.failed?.part) === 'more' ? 'more' : 'rows'
    try {
      const listed = await this.#readRows(request)
      this.#shown = request
      this.update({ ...listed, ...(count === request.count && { loading: undefined }), failed: undefined })
      part = 'text'
      await this.#readText(listed.rows, abort.signal)
    } catch (error) {
      if (abort.signal.aborted) return
      const failed = { part, failure: failureOf(error) }
      if (this.#shown === request) this.update({ loading: undefined, failed })
      else this.#clear({ failed })
      if (part !== 'text') return
    }
    if (!abort.signal.aborted) this.#settled(request.filter)
  }

  async #readRows(request: Request) {
    const { filter, count, askedAt, abort } = request
    const readAt = tick()
    const { records, ...rest } = await readRatings(this.#remote, filter, count, abort.signal)

    // Were a changed row to leave because it no longer matches, the next would slide under the pointer.
    const matching = this.#rowsOf(records, readAt)
    const { rows, aside } = this.getSnapshot()
    const stays = (row: Row) => !matching.has(row) && (row.answer.inUse || row.answer.changedAt > askedAt)
    const [kept, setAside] =
      this.#shown === request
        ? [rows.filter(stays), aside.filter(stays)]
        : [[], [...rows, ...aside].filter(stays)]
    await Promise.all([...kept, ...setAside].map((row) => this.#readOne(row, abort.signal)))
    abort.signal.throwIfAborted()

    const newestFirst = ({ record: a }: Row, { record: b }: Row) => b.createdAt - a.createdAt || b.id - a.id
    return {
      rows: [...matching, ...kept].toSorted(newestFirst),
      aside: setAside,
      ...rest,
    }
  }

  #rowsOf(records: readonly ListedRating[], readAt: number): Set<Row> {
    const { rows, aside } = this.getSnapshot()
    const known = new Map([...rows, ...aside].map((row) => [row.key, row]))
    const found = new Map<string, Row>()
    for (const record of records) {
      // A session that was copied can have two ratings of one answer.
      const key = answerKey(record) + (found.has(answerKey(record)) ? record.id : '')
      const row = known.get(key) ?? new Row(key, record, this.#answers.of(record, key), this.#remote)
      row.observe(record, readAt)
      found.set(key, row)
    }
    return new Set(found.values())
  }

  /** A row that the list leaves out may have been changed or removed. */
  async #readOne(row: Row, signal: AbortSignal) {
    const { sessionId, messageId, version } = row.record
    const askedAt = tick()
    const reply = await this.#remote.record({ sessionId, messageId, version }, signal)
    row.observe(reply.ok ? reply.value : undefined, askedAt)
  }

  async #readText(rows: readonly Row[], signal: AbortSignal) {
    const wanted = rows.filter((row) => !row.getSnapshot().exchange?.available).slice(0, LARGEST_PAGE)
    if (wanted.length === 0) return
    const byId = new Map(wanted.map((row) => [row.record.id, row]))
    const reply = await this.#remote.exchanges({ ids: [...byId.keys()], maxChars: PREVIEW_CHARS }, signal)
    for (const { id, exchange } of reply.exchanges) byId.get(id)?.describe(exchange)
  }

  /** Rows from under another filter would pass for the matches of this one. */
  #clear(why: Pick<ListingState, 'failed' | 'cancelled'>) {
    const { rows, aside } = this.getSnapshot()
    this.set({ ...why, rows: [], aside: [...rows, ...aside].filter((row) => row.answer.inUse) })
    this.#settled(undefined)
  }
}

const requestFor = (filter: Filter): Request => ({
  filter,
  askedAt: tick(),
  abort: new AbortController(),
  count: PAGE_SIZE,
})
