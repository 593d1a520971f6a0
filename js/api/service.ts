import type { NativeService } from './binding'
import { dispatcher, type Listeners } from './dispatch'
import type { Host } from './host'
import { addon, call, construct, encode } from './native'
import { ratingsOf } from './ratings'
import type { Ratings } from './ratings-api'
import type {
  AttemptRequest,
  AttemptResult,
  DeleteRequest,
  DeleteResult,
  Ids,
  ListRequest,
  ListResult,
  PutRequest,
  PutResult,
} from './types'

/** What a service is made from. */
export interface ServiceOptions extends Listeners {
  /** The SQLite file. It and its folder are created on first use, for their owner alone. */
  readonly path: string
  /** The longest note, in bytes of UTF-8. A positive safe integer. */
  readonly maxNoteBytes: number
  readonly host: Host
  /** Who the history says made each change. By default the OS user. */
  readonly actor?: string | undefined
  /** By default `wal`. `delete` is for network file systems. */
  readonly journalMode?: 'wal' | 'delete' | undefined
  /** How long a host callback may take. By default 60,000. */
  readonly hostTimeoutMs?: number | undefined
}

/**
 * Ratings and notes on the answers of a host's sessions. Calls on one session run in the order made.
 * An expected refusal is a value, a malformed request rejects with a `TypeError` that names the
 * field, and any other fault rejects with a `FeedbackError` or with what a host callback threw.
 */
export class MessageFeedbackService<I extends Ids = Ids> {
  /** Queries and exports across all sessions. */
  readonly ratings: Ratings
  // Not `#native`: the harness calls services through proxies.
  private readonly native: NativeService

  /** Throws a `TypeError` for a wrong option. It does no I/O. */
  constructor(options: ServiceOptions) {
    const { host, onChange, onImportProblem, ...settings } = { ...options }
    const callbacks = { 'host.locate': host?.locate, 'host.flush': host?.flush, 'host.read': host?.read }
    const listeners = Object.entries({ onChange, onImportProblem }).filter(([, given]) => given !== undefined)
    for (const [name, callback] of [...Object.entries(callbacks), ...listeners]) {
      if (typeof callback !== 'function') throw new TypeError(`${name}: expected a function`)
    }
    const json = encode({ ...settings, host: { logs: host.logs, ratingsInLogs: host.ratingsInLogs } })
    const { NativeService } = addon()
    this.native = construct(() => new NativeService(json, dispatcher(host, { onChange, onImportProblem })))
    this.ratings = ratingsOf(this.native.ratings(), () => ({ host: host.folders?.() ?? { workspaces: [] } }))
  }

  /** The session's ratings, in order of first creation. */
  list(request: ListRequest<I>): Promise<ListResult<I>> {
    return call(this.native, 'list', request)
  }

  /** Creates or replaces a rating, once its answer is proven stored. Resolves when the commit is durable. */
  put(request: PutRequest<I>): Promise<PutResult<I>> {
    return call(this.native, 'put', request)
  }

  /** Erases a rating and its history. */
  delete(request: DeleteRequest<I>): Promise<DeleteResult<I>> {
    return call(this.native, 'delete', request)
  }

  /** An answer's turn, rated or not, and how to send its request again. The host reads the log. */
  attempt(request: AttemptRequest): Promise<AttemptResult> {
    return call(this.native, 'attempt', request)
  }

  /** Refuses new calls at once, lets admitted ones finish, and closes the database. Takes under 5 s. */
  async close(): Promise<void> {
    await call(this.native, 'close', null)
  }
}
