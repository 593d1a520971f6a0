/** Trying a turn again with another model, and judging two answers side by side. */
import type { HostContext } from '../host'
import type { Target } from '../model/answer'
import { answerKey } from '../model/answers'
import { once } from '../model/once'
import type { Remotes } from '../remote'
import { Retry } from './retry'
import { Sessions } from './sessions'
import { Tries } from './tries'

export type Again = ReturnType<typeof createAgain>

export function createAgain(ctx: HostContext, remotes: Remotes) {
  const [sessions, tries, retries] = [new Sessions(ctx), new Tries(), new Map<string, Retry>()]
  ctx.effect(() => {
    const reload = () => tries.reload()
    window.addEventListener('storage', reload)
    return () => window.removeEventListener('storage', reload)
  })
  return {
    sessions,
    tries,
    retryOf: (target: Target) =>
      once(retries, answerKey(target), () => new Retry(target, remotes.localFeedback, sessions, tries)),
  }
}
