import type { Target } from '../model/answer'
import { Store } from '../model/store'

/** A turn, and the sessions that have tried it. A session's answer is absent until it has been seen. */
export interface TriedTurn {
  readonly turn: number | undefined
  readonly answers: readonly { readonly sessionId: string; readonly messageId?: string }[]
}

const KEY = 'dsh-local-feedback.tries'
const MOST_KEPT = 200

const isIn = ({ answers }: TriedTurn, { sessionId, messageId }: Target) =>
  answers.some((answer) => answer.sessionId === sessionId && answer.messageId === messageId)

/** Which answers this browser got by trying which again. Only ids are kept, in `localStorage`. */
export class Tries extends Store<readonly TriedTurn[]> {
  constructor() {
    super([])
    this.reload()
  }

  /** Takes in what other tabs have added. */
  reload(): void {
    this.#inStorage(() => this.set(JSON.parse(localStorage.getItem(KEY) ?? '[]')))
  }

  add(from: Target, turn: number | undefined, sessionId: string): void {
    this.reload()
    const tried = this.getSnapshot().find((it) => isIn(it, from)) ?? { turn, answers: [from] }
    if (tried.answers.some((answer) => answer.sessionId === sessionId)) return
    this.#replace(tried, { turn, answers: [...tried.answers, { sessionId }] })
  }

  /** Told of each answer that comes on screen, since one of them may be a try that was still running. */
  notice(target: Target, turn: number): void {
    const isAwaited = (answer: TriedTurn['answers'][number]) =>
      answer.sessionId === target.sessionId && !answer.messageId
    const tried = this.getSnapshot().find((it) => it.turn === turn && it.answers.some(isAwaited))
    if (tried)
      this.#replace(tried, { turn, answers: tried.answers.map((it) => (isAwaited(it) ? target : it)) })
  }

  /** The other tries of this answer's turn. */
  othersOf(target: Target): TriedTurn['answers'] {
    const tried = this.getSnapshot().find((it) => isIn(it, target))
    return tried?.answers.filter(({ sessionId }) => sessionId !== target.sessionId) ?? []
  }

  #replace(before: TriedTurn, after: TriedTurn) {
    this.set([after, ...this.getSnapshot().filter((it) => it !== before)].slice(0, MOST_KEPT))
    this.#inStorage(() => localStorage.setItem(KEY, JSON.stringify(this.getSnapshot())))
  }

  #inStorage(use: () => void) {
    try {
      use()
    } catch (error) {
      console.warn('dsh-local-feedback cannot remember tries over a reload.', error)
    }
  }
}
