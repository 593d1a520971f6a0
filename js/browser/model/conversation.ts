import type { MessageFeedback } from '../remote'
import type { Answers } from './answers'
import { tick } from './clock'
import { failureOf, type Failure } from './failure'
import { Live } from './live'
import type { Dispose } from './store'

/** The ratings of one conversation, read by one `list` however many answers show them. */
export class Conversation extends Live<{ readonly failure?: Failure }> {
  readonly #sessionId: string
  readonly #remote: MessageFeedback
  readonly #answers: Answers
  readonly #messageIds = new Set<string>()
  #readAt = 0

  constructor(sessionId: string, remote: MessageFeedback, answers: Answers) {
    super({})
    this.#sessionId = sessionId
    this.#remote = remote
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
      const reply = await this.#remote.list({ sessionId: this.#sessionId })
      const items = new Map(reply.ok ? reply.value.items.map((item) => [item.messageId, item]) : [])
      for (const id of new Set([...items.keys(), ...this.#messageIds])) {
        this.#answer(id).observe(items.get(id), askedAt)
      }
      this.#readAt = askedAt
      this.set({})
    } catch (error) {
      this.set({ failure: failureOf(error) })
    }
  }

  #answer(messageId: string) {
    this.#messageIds.add(messageId)
    return this.#answers.of({ sessionId: this.#sessionId, messageId })
  }
}
