/** Typed calls to our two Remotes. A refusal is a value, and any fault rejects. */
import type { LocalFeedbackRemote } from '../plugin/remote-api'
import type {
  DeleteRequest,
  DeleteResult,
  ListRequest,
  ListResult,
  PutRequest,
  PutResult,
} from '../api/types'
import type { HostContext } from './host'
import type { Streams } from './streams'

export interface MessageFeedback {
  list(request: ListRequest): Promise<ListResult>
  put(request: PutRequest): Promise<PutResult>
  delete(request: DeleteRequest): Promise<DeleteResult>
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

/** The request got no answer from the host. */
export class Unreachable extends Error {}

/** Uses the bare connection, because the typed client of dsh 0.1 strips `category`. */
export function connect(rpc: HostContext['connection']['rpc']): Remotes {
  function namespace<Name extends keyof Remotes>(name: Name) {
    const method = (_: object, key: string) => async (request: object, signal?: AbortSignal) => {
      const reply = await rpc.call('/api', `${name}/${key}`, { args: { request } }, signal).catch((error) => {
        // `fetch` reports every network failure as a TypeError.
        throw error instanceof TypeError ? new Unreachable(error.message, { cause: error }) : error
      })
      if (!reply.ok) throw new Error(reply.error.message)
      return reply.value
    }
    return new Proxy({}, { get: method }) as Remotes[Name]
  }
  return { messageFeedback: namespace('messageFeedback'), localFeedback: namespace('localFeedback') }
}
