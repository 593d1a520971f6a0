import type { Target } from '../model/answer'
import { failureOf, HostError, type Failure } from '../model/failure'
import { Query } from '../model/query'
import { Store } from '../model/store'
import type { Remotes } from '../remote'
import type { Attempt, AttemptResult } from '../wire'
import type { Model, Replayable, Sessions } from './sessions'
import type { Tries } from './tries'

export interface RetryState {
  readonly starting?: boolean
  /** After `send` the turn may be running all the same: it may be the reply that was lost. */
  readonly problem?: { readonly step: 'prepare' | 'model' | 'send'; readonly failure?: Failure }
}

/** Trying one answer's turn again. */
export class Retry extends Store<RetryState> {
  readonly plan = new Query<{ readonly attempt: AttemptResult; readonly models: readonly Model[] }>()
  /** Made by a start that then failed. The next start goes on with it, so failures leave one fork at most. */
  fork: string | undefined
  readonly #target: Target
  readonly #remote: Remotes['localFeedback']
  readonly #sessions: Sessions
  readonly #tries: Tries

  constructor(target: Target, remote: Remotes['localFeedback'], sessions: Sessions, tries: Tries) {
    super({})
    this.#target = target
    this.#remote = remote
    this.#sessions = sessions
    this.#tries = tries
  }

  /** Reads what the user is told first. It changes nothing. */
  prepare(): void {
    void this.plan.load(async (signal) => {
      const reads = [this.#remote.attempt(this.#target, signal), this.#sessions.models()] as const
      const [attempt, models] = await Promise.all(reads)
      return { attempt, models }
    })
  }

  /** Gives the session in which the turn is now running, if it is. */
  async start({ turn }: Attempt, replay: Replayable, model: Model): Promise<string | undefined> {
    if (this.getSnapshot().starting) return undefined
    this.set({ starting: true })
    let step: 'prepare' | 'send' = 'prepare'
    try {
      const content = await this.#sessions.content(this.#target.sessionId, replay.request)
      const fork = await this.#forkWith(model, replay)
      if (!fork) return void this.set({ problem: { step: 'model' } })
      await this.#name(fork, model)
      this.#tries.add(this.#target, turn, fork)
      step = 'send'
      await this.#sessions.send(fork, content)
      await this.#sessions.listed(fork)
      this.fork = undefined
      this.set({})
      return fork
    } catch (error) {
      const failure = failureOf(error)
      const isRefused = step === 'send' && error instanceof HostError
      return void this.set({ problem: isRefused ? { step: 'model' } : { step, failure } })
    }
  }

  /** Gives nothing if the host refuses the model. */
  async #forkWith(choice: Model, replay: Replayable): Promise<string | undefined> {
    const isLeftOver = this.fork !== undefined
    const sessionId = (this.fork ??= await this.#sessions.branch(this.#target.sessionId, replay))
    const reply = await this.#remote.selectModel({
      sessionId,
      provider: choice.provider,
      model: choice.model,
    })
    if (reply.ok) return sessionId
    if (reply.error.code === 'model-unavailable' || !isLeftOver) return undefined
    // The host has restarted since.
    this.fork = undefined
    return this.#forkWith(choice, replay)
  }

  /** The sidebar would show two sessions with one title. That is no reason to stop. */
  async #name(fork: string, { name }: Model) {
    const title = [this.#sessions.titleOf(this.#target.sessionId), name].filter(Boolean).join(' · ')
    await this.#sessions.rename(fork, title).catch(failureOf)
  }
}
