import type { Answer, Target } from '../model/answer'
import { failureOf, type Failure } from '../model/failure'
import { Store } from '../model/store'
import type { Rating } from '../wire'

/** What one click says of the two answers. */
export const VERDICTS = {
  first: ['positive', 'negative'],
  second: ['negative', 'positive'],
  both: ['positive', 'positive'],
  neither: ['negative', 'negative'],
} as const satisfies Record<string, readonly [Rating, Rating]>

export type Verdict = keyof typeof VERDICTS

export interface Side {
  readonly target: Target
  readonly answer: Answer
}

export interface PairState {
  readonly busy?: boolean
  /** A verdict that waits to be confirmed, and the sides whose rating it would flip. */
  readonly warning?: { readonly verdict: Verdict; readonly flips: readonly number[] }
  readonly failure?: Failure
}

/** Two answers that are rated together. */
export class Pair extends Store<PairState> {
  readonly #sides: readonly Side[]

  constructor(sides: readonly [Side, Side]) {
    super({})
    this.#sides = sides
  }

  /** Stores both ratings, unless that flips one on a side that is not among those `agreed`. Notes stay. */
  async judge(verdict: Verdict, agreed: readonly number[] = []): Promise<void> {
    if (this.getSnapshot().busy) return
    this.set({ busy: true })
    try {
      // A rating made elsewhere may not have reached this page yet.
      await Promise.all(this.#sides.map(({ answer }) => answer.read()))
    } catch (error) {
      return this.set({ failure: failureOf(error) })
    }
    const changes = VERDICTS[verdict].flatMap((wanted, side) => {
      const answer = this.#sides[side]?.answer
      const given = answer?.getSnapshot().opinion?.rating
      return answer && given !== wanted ? { side, answer, given, wanted } : []
    })
    const flips = changes.filter(({ given }) => given).map(({ side }) => side)
    if (flips.some((side) => !agreed.includes(side))) return this.set({ warning: { verdict, flips } })
    // Each answer reports its own failure.
    await Promise.all(changes.map(({ answer, wanted }) => answer.toggle(wanted)))
    this.set({})
  }

  dismiss(): void {
    this.set({})
  }
}
