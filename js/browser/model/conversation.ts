import type { Remotes } from '../remote'
import type { RatingRecord } from '../wire'
import type { Answers } from './answers'
import { tick } from './clock'
import { failureOf, type Failure } from './failure'
import { Live } from './live'
import { readRatings } from './pages'
import type { Dispose } from './store'

export interface ConversationState {
  /** The ratings of everyone but the user. */
  readonly others: readonly RatingRecord[]
  readonly failure?: Failure
}

/** The ratings of one conversation, read once however many answers show them. */
export class Conversation extends Live<ConversationState> {
  readonly #sessionId: string
  readonly #remotes: Remotes
  readonly #answers: Answers
  readonly #messageIds = new Set<string>()
  #readAt = 0

  constructor(sessionId: string, remotes: Remotes, answers: Answers) {
    super({ others: [] })
    this.#sessionId = sessionId
    this.#remotes = remotes
    this.#answers = answers
  }

  /** Keeps one answer current until the returned function is called. */
  show(messageId: string): Dispose {
    // The last read named every answer that has a rating.
    if (!this.#messageIds.has(messageId)) this.#answer(messageId).observe(undefined, this.#readAt)
    return this.view()
  }

  protected async read() {
    const askedAt = tick()
    try {
      // The stock call imports what the stock plugin left, and knows which session has this id now.
      const reply = await this.#remotes.messageFeedback.list({ sessionId: this.#sessionId })
      const items = new Map(reply.ok ? reply.value.items.map((item) => [item.messageId, item]) : [])
      const { records } = await readRatings(
        this.#remotes.localFeedback,
        { session: this.#sessionId },
        Infinity,
      )
      const byVersion = new Map(records.map((record) => [record.version, record]))
      for (const id of new Set([...items.keys(), ...this.#messageIds])) {
        const item = items.get(id)
        // A rating can change between the two calls.
        const mine =
          item &&
          (byVersion.get(item.version) ?? records.find((record) => !record.rater && record.messageId === id))
        this.#answer(id).observe(mine, askedAt)
      }
      this.#readAt = askedAt
      this.set({ others: records.filter(({ rater }) => rater) })
    } catch (error) {
      this.update({ failure: failureOf(error) })
    }
  }

  #answer(messageId: string) {
    this.#messageIds.add(messageId)
    return this.#answers.of({ sessionId: this.#sessionId, messageId })
  }
}
