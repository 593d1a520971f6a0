import type { Exchange, Filter, RatingRecord } from '../../api/types'
import type { Remotes } from '../remote'
import { Answer } from './answer'
import { Queue } from './queue'
import { Store } from './store'

const PAGE_SIZE = 25
const LARGEST_PAGE = 1000
const PREVIEW_CHARS = 400

export interface Row {
  /** Unlike the record's id, it survives removal and undo. */
  readonly key: string
  readonly record: RatingRecord
  readonly answer: Answer
  /** Absent while the log is being read. */
  readonly exchange?: Exchange | undefined
}

export interface ListingState {
  /** The last rows read, and their filter. They stay while newer ones load. */
  readonly shown?: {
    readonly rows: readonly Row[]
    readonly filter: Filter
    readonly next: string | undefined
  }
  /** A new object each time the rows are read and have their text. Slower queries wait for it. */
  readonly settled?: { readonly filter: Filter }
  /** Whether the user waits for rows. A refresh goes on unseen. */
  readonly loading: boolean
  readonly failure?: { readonly error: unknown } | undefined
}

const keyOf = ({ sessionId, sessionCreatedAt, workspace, messageId }: RatingRecord) =>
  JSON.stringify([sessionId, sessionCreatedAt, workspace, messageId])

/** The ratings that match a filter: the rows first, then their conversation text. */
export class Listing extends Store<ListingState> {
  readonly #remotes: Remotes
  readonly #committed: (sessionId: string) => void
  readonly #queue = new Queue()
  readonly #logs = new Queue()
  #query = { filter: {} as Filter, abort: new AbortController() }

  constructor(remotes: Remotes, committed: (sessionId: string) => void) {
    super({ loading: true })
    this.#remotes = remotes
    this.#committed = committed
  }

  /** Starts on a filter. The returned function abandons whatever is still being read for it. */
  search(filter: Filter): () => void {
    const abort = new AbortController()
    this.#query = { filter, abort }
    this.retry()
    return () => abort.abort()
  }

  retry(): void {
    this.update({ loading: true, failure: undefined })
    this.refresh()
  }

  refresh(): void {
    void this.#queue.add(this.#readAgain)
  }

  more(): void {
    this.update({ loading: true })
    void this.#queue.add(this.#readMore)
  }

  get #rows() {
    return this.getSnapshot().shown?.rows ?? []
  }

  readonly #readAgain = () => {
    const sameFilter = this.getSnapshot().shown?.filter === this.#query.filter
    const previous = sameFilter ? this.#rows : []
    // A row with a draft or an offer to undo stays, even though it no longer matches.
    return this.#read(Math.max(PAGE_SIZE, previous.length), undefined, () =>
      previous.filter((row) => row.answer.inUse),
    )
  }

  readonly #readMore = async () => {
    const { shown } = this.getSnapshot()
    if (shown?.next && shown.filter === this.#query.filter)
      await this.#read(PAGE_SIZE, shown.next, () => shown.rows)
  }

  async #read(count: number, cursor: string | undefined, kept: () => readonly Row[]) {
    const { filter, abort } = this.#query
    const records: RatingRecord[] = []
    let next = cursor
    try {
      do {
        const limit = Math.min(count - records.length, LARGEST_PAGE)
        const page = await this.#remotes.localFeedback.list({ filter, limit, cursor: next }, abort.signal)
        records.push(...page.ratings)
        next = page.next
      } while (next && records.length < count)
    } catch (error) {
      if (!abort.signal.aborted) this.update({ loading: false, failure: { error } })
      return
    }
    if (abort.signal.aborted) return

    const rows = this.#merge(records, kept())
    this.update({ shown: { rows, filter, next }, loading: false, failure: undefined })
    void this.#logs.add(this.#readExchanges)
  }

  #merge(records: readonly RatingRecord[], kept: readonly Row[]): Row[] {
    const known = new Map(this.#rows.map((row) => [row.key, row]))
    const rows = new Map(kept.map(({ key }) => [key, known.get(key)]))
    for (const record of records) {
      const key = keyOf(record)
      const row = known.get(key)
      const answer = row?.answer ?? this.#answerFor(key, record)
      answer.observe(record)
      rows.set(key, { key, record, answer, exchange: row?.exchange })
    }
    return [...rows.values()]
      .filter((row) => row !== undefined)
      .toSorted((a, b) => b.record.createdAt - a.record.createdAt)
  }

  #answerFor(key: string, first: RatingRecord) {
    const { sessionId, messageId } = first
    const { messageFeedback, localFeedback } = this.#remotes
    const currentId = () => (this.#rows.find((row) => row.key === key)?.record ?? first).id
    return new Answer(this.#queue, {
      put: (opinion, ifVersion) => messageFeedback.put({ sessionId, messageId, ...opinion, ifVersion }),
      // By id, which works even when the session is gone.
      delete: (ifVersion) => localFeedback.delete({ id: currentId(), ifVersion }),
      committed: () => this.#committed(sessionId),
    })
  }

  readonly #readExchanges = async () => {
    const { filter, abort } = this.#query
    const wanted = this.#rows.filter((row) => !row.exchange?.available).slice(0, LARGEST_PAGE)
    const found = await this.#fetchExchanges(wanted, abort.signal)
    const { shown } = this.getSnapshot()
    if (abort.signal.aborted || shown?.filter !== filter) return

    const rows = shown.rows.map((row) => ({ ...row, exchange: found.get(row.record.id) ?? row.exchange }))
    this.update({ shown: { ...shown, rows }, settled: { filter } })
  }

  async #fetchExchanges(rows: readonly Row[], signal: AbortSignal): Promise<Map<number, Exchange>> {
    const ids = rows.map((row) => row.record.id)
    if (ids.length === 0) return new Map()
    try {
      const { exchanges } = await this.#remotes.localFeedback.exchanges(
        { ids, maxChars: PREVIEW_CHARS },
        signal,
      )
      return new Map(exchanges.map(({ id, exchange }) => [id, exchange]))
    } catch (error) {
      return new Map(
        ids.map((id) => [id, { available: false, reason: 'log-unreadable', detail: String(error) }]),
      )
    }
  }
}
