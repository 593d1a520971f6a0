import type { Remotes } from '../remote'
import { Answer, type Target } from './answer'
import { once } from './once'

export const answerKey = ({ sessionId, messageId, rater }: Target & { rater?: string }) =>
  JSON.stringify([sessionId, messageId, rater ?? ''])

/** Every answer shown since the page was loaded. They outlast the views, and so do their drafts and Undo. */
export class Answers {
  readonly #answers = new Map<string, Answer>()
  readonly #remotes: Remotes
  readonly #announce: (sessionId: string) => void

  constructor(remotes: Remotes, announce: (sessionId: string) => void) {
    this.#remotes = remotes
    this.#announce = announce
  }

  of({ sessionId, messageId }: Target, key = answerKey({ sessionId, messageId })): Answer {
    const announce = () => this.#announce(sessionId)
    return once(this.#answers, key, () => new Answer(key, { sessionId, messageId }, this.#remotes, announce))
  }
}
