/** The methods of `localFeedback` that stream over the app's WebSocket. */
import { invocation, PACKAGE, STREAMS } from '../plugin/invocation'
import type { HostContext } from './host'
import type { LocalFeedbackRemote } from './wire'

export type Streams = Pick<LocalFeedbackRemote, (typeof STREAMS)[number]>

/** `undefined` on dsh 0.1, which has none. */
export async function mountStreams(ctx: HostContext): Promise<Streams | undefined> {
  if (!ctx.remote.$stream) return undefined
  try {
    const descriptors = STREAMS.map((method) => invocation('localFeedback', method))
    await ctx.remote.$mount({ package: PACKAGE, descriptors })
    return ctx.get('remote.localFeedback') as Streams
  } catch (error) {
    console.error('dsh-local-feedback has no live updates.', error)
    return undefined
  }
}
