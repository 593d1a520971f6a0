/** A session's identity. Ratings belong to all three fields together, so a reused id starts empty. */
export interface SessionHeader {
  readonly id: string
  /** Milliseconds since the Unix epoch. */
  readonly createdAt: number
  readonly cwd?: string | undefined
}

/** Asks whether a session exists. */
export interface LocateRequest {
  readonly sessionId: string
  /**
   * The caller will look at the log files itself, and ask again if that fails: the host may answer
   * `null` for a session that is not live, without touching its storage.
   */
  readonly liveOnly: boolean
}

/** A session that exists. */
export interface SessionLocation {
  readonly header: SessionHeader
  /** Whether it is loaded in this process, and so may hold events that are not stored yet. */
  readonly live: boolean
  /** Any text that changes when the stored log does. It spares reading an unchanged log for import. */
  readonly revision?: string | undefined
}

/**
 * - `flushed`: everything that the session held was handed to storage.
 * - `no-listener`: nothing stores this session. The put rejects.
 * - `not-live`: the session was unloaded since `locate`.
 */
export type FlushOutcome = 'flushed' | 'no-listener' | 'not-live'

/** Asks for some events of a stored log. More than asked for is harmless, only slower. */
export interface ReadRequest {
  readonly sessionId: string
  /** The event types wanted. */
  readonly types: readonly string[]
  /** When given, only events with this `data.message.id` are wanted. */
  readonly messageId?: string
}

/** An event as the harness logs it. */
export interface SessionEvent {
  readonly type: string
  readonly seq?: number
  readonly time?: number
  readonly data: unknown
  readonly surfaceOp?: unknown
}

/** What storage holds of a session. */
export interface StoredSession {
  readonly header: SessionHeader
  readonly events: readonly SessionEvent[]
  /** Whether another agent started it. */
  readonly subagent?: boolean
}

/** Where a host keeps JSONL logs. */
export interface LogFolder {
  /** The folder that holds one folder for each workspace. */
  readonly root: string
  /** The name that the host gives a new log, such as `session.v4.jsonl.zstd`. */
  readonly fileName: string
}

/** The storage unit of dsh 0.1's stock plugin: its JSON file, or its tables from another back end. */
export type StockSidecar = { readonly file: string } | { readonly tables: unknown }

/** The folders whose instruction files a host reads. */
export interface HostFolders {
  readonly home?: string | undefined
  /** Absolute paths with no link in them. */
  readonly workspaces: readonly string[]
}

/**
 * What the service asks of the program around it. Callbacks report facts and decide nothing.
 * What one throws or rejects with is what the caller of the service receives.
 */
export interface Host {
  /** Finds a live or stored session. Answers `null`, never `undefined`, when there is none. */
  locate(request: LocateRequest): Promise<SessionLocation | null>
  /** Checkpoints a live session. */
  flush(request: { readonly sessionId: string }): Promise<FlushOutcome>
  /** Reads from storage, never from memory. Answers `null` when nothing is stored. */
  read(request: ReadRequest): Promise<StoredSession | null>
  /** Lets the service read logs itself, off the event loop. Without it every read calls `read`. */
  readonly logs?: LogFolder | undefined
  /** Whether the stock plugin may have logged ratings as events, as on dsh 0.2. They are imported. */
  readonly ratingsInLogs?: boolean | undefined
  /** Says where the stock plugin's sidecar is, so that its ratings are imported. */
  sidecar?(): Promise<StockSidecar | null>
  /** Lists the stored sessions for the background import and for unrated turns. Called only without `logs`. */
  sessionIds?(): Promise<readonly string[]>
  /** Says where rules may be written. Without it, nowhere. */
  folders?(): HostFolders
}
