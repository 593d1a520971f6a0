import type { Remotes } from '../remote'
import type { Filter, Rating, LoggedTurn } from '../wire'
import type { Answer } from './answer'
import { answerKey, type Answers } from './answers'
import { tick } from './clock'
import { Query } from './query'
import { Store } from './store'

const BATCH = 10
/** The next batch is asked for while this many turns are still ahead, so that no key waits for the host. */
const LEAD = 5

export interface Card {
  readonly key: string
  readonly turn: LoggedTurn
  readonly answer: Answer
  /** The folds of the turn that the user has opened or closed. */
  readonly folds: Map<string, boolean>
}

export interface UnratedState {
  /** The turns read so far, newest first. Those rated here stay, so that the user can go back to them. */
  readonly cards: readonly Card[]
  /** One past the last card when the user has come to the end of them. */
  readonly index: number
  readonly hasMore: boolean
  /** Logs that could not be read. */
  readonly unread: number
  /** What `undo` takes back, the latest last. */
  readonly rated: readonly { readonly index: number; readonly before: Rating | undefined }[]
}

/** One pass through the finished turns that the user has not rated. */
export class UnratedQueue extends Store<UnratedState> {
  readonly batch = new Query<void>()
  readonly #filter: Filter
  readonly #remote: Remotes['localFeedback']
  readonly #answers: Answers
  #cursor: string | undefined

  /** Of `filter`, only what can be said of a turn that has no rating applies. */
  constructor(filter: Filter, remote: Remotes['localFeedback'], answers: Answers) {
    super({ cards: [], index: 0, hasMore: true, unread: 0, rated: [] })
    const { model, provider, workspace, session, since, until, tool, mentions, timeZone } = filter
    this.#filter = { model, provider, workspace, session, since, until, tool, mentions, timeZone }
    this.#remote = remote
    this.#answers = answers
    this.readAhead()
  }

  goTo(index: number): void {
    this.update({ index: Math.max(0, Math.min(index, this.getSnapshot().cards.length)) })
    this.readAhead()
  }

  /** Stores the thumb with whatever was typed, and moves on without waiting for the host. */
  rate(rating: Rating): void {
    const { cards, index, rated } = this.getSnapshot()
    const answer = cards[index]?.answer
    if (!answer) return
    const { opinion, draft, saving, conflict } = answer.getSnapshot()
    const before = opinion?.rating
    if (draft && !saving && conflict === undefined) void answer.save(rating)
    else if (before !== rating) void answer.toggle(rating)
    if (before !== rating) this.update({ rated: [...rated, { index, before }] })
    this.goTo(index + 1)
  }

  /** Goes back to the turn rated last, and gives it the thumb that it had before, or none. */
  undo(): void {
    const { cards, rated } = this.getSnapshot()
    const last = rated.at(-1)
    const answer = last && cards[last.index]?.answer
    if (!answer) return
    const now = answer.getSnapshot().opinion?.rating
    if (now && now !== last.before) void answer.toggle(last.before ?? now)
    this.update({ index: last.index, rated: rated.slice(0, -1) })
  }

  readAhead(): void {
    if (!this.#runningLow || this.batch.getSnapshot().loading) return
    void this.batch.load(async (signal) => {
      while (this.#runningLow) await this.#readBatch(signal)
    })
  }

  get #runningLow() {
    const { cards, index, hasMore } = this.getSnapshot()
    return hasMore && cards.length - index <= LEAD
  }

  async #readBatch(signal: AbortSignal) {
    const askedAt = tick()
    const request = { filter: this.#filter, limit: BATCH, cursor: this.#cursor, whole: true }
    const { turns, next, unread = 0 } = await this.#remote.unrated(request, signal)
    const added = turns.map((turn) => ({
      key: answerKey(turn),
      turn,
      answer: this.#answers.of(turn),
      folds: new Map(),
    }))
    for (const { answer } of added) answer.observe(undefined, askedAt)
    this.#cursor = next
    const before = this.getSnapshot()
    this.update({
      cards: [...before.cards, ...added],
      hasMore: next !== undefined,
      unread: Math.max(unread, before.unread),
    })
  }
}
