import type { MessageFeedback } from '../remote'
import { Answer } from './answer'
import { Queue } from './queue'
import { Store, type Dispose } from './store'

/** The ratings of one conversation, read by one `list` however many answers show them. */
export class SessionController extends Store<{ readonly failure?: { readonly error: unknown } }> {
  readonly #sessionId: string
  readonly #remote: MessageFeedback
  readonly #committed: () => void
  readonly #queue = new Queue()
  readonly #answers = new Map<string, Answer>()
  #viewers = 0
  #stale = true

  constructor(sessionId: string, remote: MessageFeedback, committed: () => void) {
    super({})
    this.#sessionId = sessionId
    this.#remote = remote
    this.#committed = committed
  }

  answer(messageId: string): Answer {
    const target = { sessionId: this.#sessionId, messageId }
    const answer =
      this.#answers.get(messageId) ??
      new Answer(this.#queue, {
        put: (opinion, ifVersion) => this.#remote.put({ ...target, ...opinion, ifVersion }),
        delete: (ifVersion) => this.#remote.delete({ ...target, ifVersion }),
        committed: this.#committed,
      })
    this.#answers.set(messageId, answer)
    return answer
  }

  /** Keeps the ratings current until the returned function is called. */
  view(): Dispose {
    this.#viewers++
    if (this.#stale) this.invalidate()
    return () => this.#viewers--
  }

  /** Reads the ratings again: now if they are on screen, otherwise when they next are. */
  invalidate(): void {
    this.#stale = this.#viewers === 0
    if (!this.#stale) void this.#queue.add(this.#read)
  }

  readonly #read = async () => {
    try {
      const reply = await this.#remote.list({ sessionId: this.#sessionId })
      const items = new Map(reply.ok ? reply.value.items.map((item) => [item.messageId, item]) : [])
      for (const id of new Set([...items.keys(), ...this.#answers.keys()])) {
        this.answer(id).observe(items.get(id))
      }
      if (this.getSnapshot().failure) this.set({})
    } catch (error) {
      this.#stale = true
      this.set({ failure: { error } })
    }
  }
}
