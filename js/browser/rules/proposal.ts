import { failureOf, type Failure } from '../model/failure'
import { Store } from '../model/store'
import type { Result, RuleChanges, RuleRefusal } from '../wire'

export type RuleProblem =
  | RuleRefusal
  /** `detail` is the host's own text, where that names the line or the character to mend. */
  | { readonly code: 'failed'; readonly failure: Failure; readonly detail?: string | undefined }

export function problemOf(error: unknown): RuleProblem {
  const detail = /(?:cannot keep rules in|text:) .+?(?= \[instruction-file\]$|$)/.exec(String(error))?.[0]
  return { code: 'failed', failure: failureOf(error), detail }
}

export interface ProposalState<Input> {
  readonly input: Input
  /** What confirming would do. */
  readonly shown?: RuleChanges | undefined
  readonly done?: RuleChanges
  readonly busy?: boolean
  readonly problem?: RuleProblem
}

/** Makes the change that was `shown`, or without that, a dry run. */
type Call<Input> = (input: Input, shown?: RuleChanges) => Promise<Result<RuleChanges, RuleRefusal>>

/** A change to an instruction file. It is made only after it was shown, and only as it was shown. */
export class Proposal<Input> extends Store<ProposalState<Input>> {
  readonly #call: Call<Input>

  constructor(input: Input, call: Call<Input>) {
    super({ input })
    this.#call = call
  }

  edit(changes: Partial<Input>): void {
    this.set({ input: { ...this.getSnapshot().input, ...changes } })
  }

  /** Shows the change, or if it is showing, makes it. Gives whether it was made. */
  async advance(): Promise<boolean> {
    const { input, shown, busy } = this.getSnapshot()
    if (busy) return false
    this.set({ input, shown, busy: true })
    const reply = await this.#call(input, shown).catch(
      (error: unknown) => ({ ok: false, error: problemOf(error) }) as const,
    )
    // What was typed meanwhile is not what the reply is about.
    if (this.getSnapshot().input !== input) return false
    if (!reply.ok) this.set({ input, problem: reply.error })
    else this.set(shown ? { input, done: reply.value } : { input, shown: reply.value })
    return reply.ok && shown !== undefined
  }
}
