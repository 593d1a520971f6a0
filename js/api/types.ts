/**
 * The string types of the three kinds of id. The harness brands its ids; name its types here, and
 * requests and results become assignable to and from those of its own feedback package.
 */
export interface Ids {
  readonly session: string
  readonly message: string
  readonly version: string
}

/** A thumb up or down. */
export type Rating = 'positive' | 'negative'

/** What a rating is about. Either rating may have any category. */
export type Category =
  | 'task-result'
  | 'instruction-following'
  | 'product-interaction'
  | 'service-stability'
  | 'resource-cost'
  | 'security-privacy-permission'
  | 'other'

/** What the user thinks of one answer now. */
export interface Item<I extends Ids = Ids> {
  readonly messageId: I['message']
  readonly rating: Rating
  /** As typed, never trimmed. */
  readonly note?: string
  readonly category?: Category
  /** Opaque, new on every change and never reused. Pass it as `ifVersion`. */
  readonly version: I['version']
  /** Milliseconds since the Unix epoch. Edits keep it. */
  readonly createdAt: number
  /** Milliseconds since the Unix epoch. It never goes back, even if the clock does. */
  readonly updatedAt: number
}

/** Asks for the ratings of one session. */
export interface ListRequest<I extends Ids = Ids> {
  readonly sessionId: I['session']
}

/** Creates or replaces a rating. An omitted note or category clears the stored one. */
export interface PutRequest<I extends Ids = Ids> {
  readonly sessionId: I['session']
  readonly messageId: I['message']
  readonly rating: Rating
  readonly note?: string | undefined
  readonly category?: Category | undefined
  /** The version last seen, or `null` to demand that the answer has no rating. */
  readonly ifVersion: I['version'] | null
}

/** Erases a rating with its history. */
export interface DeleteRequest<I extends Ids = Ids> {
  readonly sessionId: I['session']
  readonly messageId: I['message']
  /** The version last seen. It is not checked when the answer has no rating. */
  readonly ifVersion: I['version']
}

/** The session is neither live nor stored. */
export interface SessionNotFound<I extends Ids = Ids> {
  readonly code: 'session-not-found'
  readonly sessionId: I['session']
}

/** The stored log holds no answer with this id. */
export interface TargetNotFound<I extends Ids = Ids> {
  readonly code: 'target-not-found'
  readonly sessionId: I['session']
  readonly messageId: I['message']
}

/** The rating changed since the caller saw it. */
export interface VersionConflict<I extends Ids = Ids> {
  readonly code: 'version-conflict'
  /** What is stored now, so that a retry needs no `list`. */
  readonly current: Item<I> | null
}

/** `note.trim()` is empty. Omit the note instead. */
export interface NoteBlank {
  readonly code: 'note-blank'
}

/** The note is longer than `maxNoteBytes` in UTF-8. */
export interface NoteTooLarge {
  readonly code: 'note-too-large'
  readonly maxBytes: number
  readonly actualBytes: number
}

/** A value or an expected refusal, deeply frozen. Any other fault rejects. */
export type Result<Value, Refusal> =
  { readonly ok: true; readonly value: Value } | { readonly ok: false; readonly error: Refusal }

/** The session's ratings, in order of first creation. */
export type ListResult<I extends Ids = Ids> = Result<
  { readonly items: readonly Item<I>[] },
  SessionNotFound<I>
>

/** The stored rating. Refusals are checked in the order listed. */
export type PutResult<I extends Ids = Ids> = Result<
  Item<I>,
  NoteBlank | NoteTooLarge | SessionNotFound<I> | TargetNotFound<I> | VersionConflict<I>
>

/** The answer has no rating now, whether or not it had one. */
export type DeleteResult<I extends Ids = Ids> = Result<
  { readonly absent: true },
  SessionNotFound<I> | VersionConflict<I>
>

/** One commit by this service. It is also the payload of the host event `local-feedback/changed`. */
export type Change =
  | { readonly kind: 'put'; readonly sessionId: string; readonly item: Item }
  | { readonly kind: 'delete'; readonly sessionId: string; readonly messageId: string }
  | { readonly kind: 'import'; readonly changed: number }

/** Something of the stock plugin's that could not be imported. The rest was. */
export interface ImportProblem {
  /** The file, session or row. */
  readonly source: string
  readonly reason: string
}
