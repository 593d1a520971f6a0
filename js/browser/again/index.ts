/** Trying a turn again with another model, and judging two answers side by side. */
import type { HostContext } from '../host'
import type { Target } from '../model/answer'
import { answerKey, type Answers } from '../model/answers'
import { once } from '../model/once'
import type { Remotes } from '../remote'
import { Pair } from './pair'
import { Retry } from './retry'
import { findRivals } from './rivals'
import { Sessions } from './sessions'
import { Tries } from './tries'

export type Again = ReturnType<typeof createAgain>

export function createAgain(ctx: HostContext, remotes: Remotes, answers: Answers) {
  const [sessions, tries, retries] = [new Sessions(ctx), new Tries(), new Map<string, Retry>()]
  ctx.effect(() => {
    const reload = () => tries.reload()
    window.addEventListener('storage', reload)
    return () => window.removeEventListener('storage', reload)
  })
  const side = (target: Target) => ({ target, answer: answers.of(target) })
  return {
    sessions,
    tries,
    retryOf: (target: Target) =>
      once(retries, answerKey(target), () => new Retry(target, remotes.localFeedback, sessions, tries)),
    attemptOf: (target: Target, signal: AbortSignal) => remotes.localFeedback.attempt(target, signal),
    rivalsOf: (target: Target, signal: AbortSignal) =>
      findRivals(target, remotes.localFeedback, tries, signal),
    pairOf: (first: Target, second: Target) => new Pair([side(first), side(second)]),
  }
}
