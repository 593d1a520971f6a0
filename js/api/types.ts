// What Rust cannot declare: the harness's branded ids, and which refusals each call can give.
import type { PlainDeleteRequest, PlainItem, PlainListRequest, PlainPutRequest } from './generated'
import type { Attempt, RatingDetail, RatingRecord, Refusal, WholeRating } from './generated'
import type { FindTurnRequest, LoggedTurn, RateRequest } from './generated'

export type * from './generated'

/**
 * The string types of the three kinds of id. The harness brands its ids; name its types here, and
 * requests and results become assignable to and from those of its own feedback package.
 */
export interface Ids {
  readonly session: string
  readonly message: string
  readonly version: string
}

type IdFields<I extends Ids> = Record<'sessionId', I['session']> &
  Record<'messageId', I['message']> &
  Record<'version' | 'ifVersion', I['version']> & { current: Item<I> }
type Branded<Plain, I extends Ids> = {
  [Key in keyof Plain]: Key extends keyof IdFields<I>
    ? IdFields<I>[Key] | Extract<Plain[Key], null>
    : Plain[Key]
}
type Refused<Code extends string, I extends Ids = Ids> = Branded<Extract<Refusal, { code: Code }>, I>

/** What the user thinks of one answer now. */
export interface Item<I extends Ids = Ids> extends Branded<PlainItem, I> {}
/** Asks for the ratings of one session. */
export type ListRequest<I extends Ids = Ids> = Branded<PlainListRequest, I>
/** Creates or replaces a rating. An omitted note or category clears the stored one. */
export type PutRequest<I extends Ids = Ids> = Branded<PlainPutRequest, I>
/** Erases a rating with its history. */
export type DeleteRequest<I extends Ids = Ids> = Branded<PlainDeleteRequest, I>

/** The session is neither live nor stored. */
export type SessionNotFound<I extends Ids = Ids> = Refused<'session-not-found', I>
/** The stored log holds no answer with this id. */
export type TargetNotFound<I extends Ids = Ids> = Refused<'target-not-found', I>
/** The rating changed since the caller saw it. `current` is what is stored now, so a retry needs no `list`. */
export type VersionConflict<I extends Ids = Ids> = Refused<'version-conflict', I>
/** `note.trim()` is empty. Omit the note instead. */
export type NoteBlank = Refused<'note-blank'>
/** The note is longer than `maxNoteBytes` in UTF-8. */
export type NoteTooLarge = Refused<'note-too-large'>
/** No rating has this id. */
export type RatingNotFound = Extract<Refusal, { id: number }>

/** A value or an expected refusal, deeply frozen. Any other fault rejects. */
export type Result<Value, Reason> =
  { readonly ok: true; readonly value: Value } | { readonly ok: false; readonly error: Reason }
type Absent = { readonly absent: true }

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
export type DeleteResult<I extends Ids = Ids> = Result<Absent, SessionNotFound<I> | VersionConflict<I>>
export type ShowResult = Result<RatingDetail, RatingNotFound>
export type AttemptResult = Result<Attempt, SessionNotFound | TargetNotFound>
export type RemoveResult = Result<Absent, RatingNotFound | VersionConflict>
export type RecordResult = Result<WholeRating, Refused<'rating-not-found'>>
export type UndeleteResult = Result<RatingRecord, Refused<'rating-not-found'> | VersionConflict>
/** The stored rating. `rating-not-found` means that a first rating lacked its `rating`. */
export type RateResult = Result<RatingRecord, Exclude<Refusal, RatingNotFound>>
/** Without both ids, the turn is found as by `findTurn`. */
export type RateTurnRequest = Omit<RateRequest, keyof FindTurnRequest> & FindTurnRequest
export type FindTurnResult = Result<LoggedTurn, Refused<'turn-not-found'>>
