/** Typed calls to our two Remotes. A refusal is a value, and any fault rejects. */
import type { HostContext } from './host'
import { HostError } from './model/failure'
import type { Streams } from './streams'
import type { ListRequest, ListResult, LocalFeedbackRemote } from './wire'

export interface MessageFeedback {
  list(request: ListRequest): Promise<ListResult>
}

type Abortable<Remote> = {
  [Name in keyof Remote]: Remote[Name] extends (request: infer Request) => infer Reply
    ? (request: Request, signal?: AbortSignal) => Reply
    : never
}

export interface Remotes {
  readonly messageFeedback: MessageFeedback
  readonly localFeedback: Abortable<Omit<LocalFeedbackRemote, keyof Streams>>
}

/** Uses the bare connection, because the typed client of dsh 0.1 strips `category`. */
export function connect(rpc: HostContext['connection']['rpc']): Remotes {
  function namespace<Name extends keyof Remotes>(name: Name) {
    const method = (_: object, key: string) => async (request: object, signal?: AbortSignal) => {
      const reply = await rpc.call('/api', `${name}/${key}`, { args: { request } }, signal)
      if (!reply.ok) throw new HostError(reply.error.message)
      return reply.value
    }
    return new Proxy({}, { get: method }) as Remotes[Name]
  }
  return { messageFeedback: namespace('messageFeedback'), localFeedback: namespace('localFeedback') }
}
