import type { Category, Item, Rating, Result, VersionConflict } from './types'

/** Narrows a query. A rating must meet every condition given. */
export interface Filter {
  readonly rating?: Rating | undefined
  readonly category?: Category | undefined
  readonly model?: string | undefined
  readonly provider?: string | undefined
  /** The session's working directory, exactly. */
  readonly workspace?: string | undefined
  /** A session id. */
  readonly session?: string | undefined
  /** `true` keeps only ratings with a note. */
  readonly hasNote?: boolean | undefined
  /** First rated on or after this date (`2027-01-31`), local time or RFC 3339 instant. */
  readonly since?: string | undefined
  /** First rated on or before it. A bare date includes the whole day. */
  readonly until?: string | undefined
  /** Literal text that the note contains, in any case. */
  readonly search?: string | undefined
  /** The IANA zone in which days are counted. By default the system's. */
  readonly timeZone?: string | undefined
}

/** A rating with everything stored about it but its history. */
export interface RatingRecord extends Item {
  /** A number in this database, never reused. */
  readonly id: number
  readonly sessionId: string
  /** With `sessionId` and `workspace`, the session's identity. */
  readonly sessionCreatedAt: number
  readonly workspace?: string
  /** `provider`, `model` and `turn` are absent on an imported rating until its log has been read. */
  readonly provider?: string
  readonly model?: string
  readonly turn?: number
}

/** Asks for a page of ratings, newest first by `createdAt`. */
export interface PageRequest {
  readonly filter?: Filter | undefined
  /** 1 to 1,000; 50 by default. */
  readonly limit?: number | undefined
  /** `next` of the page before. */
  readonly cursor?: string | undefined
}

/** A page of ratings. Changes made between pages neither repeat nor skip a rating. */
export interface Page {
  readonly ratings: readonly RatingRecord[]
  /** Absent on the last page. */
  readonly next?: string
}

/** A rating as it stood after one change. */
export interface Revision {
  readonly version: string
  /** Milliseconds since the Unix epoch. */
  readonly at: number
  /** Who made the change; `stock` for one imported from the stock plugin. */
  readonly actor: string
  readonly rating: Rating
  readonly note?: string
  readonly category?: Category
}

/** The rated answer and the question before it, read from the session's log. */
export type Exchange =
  | {
      readonly available: true
      readonly question: string
      readonly answer: string
      /** The answer's place in the log as it is stored now. */
      readonly seq?: number
    }
  | {
      readonly available: false
      readonly reason: 'log-missing' | 'log-unreadable' | 'message-missing'
      readonly detail: string
    }

/** Asks for the conversation text of several ratings. Each log is decoded once. */
export interface ExchangesRequest {
  /** At most 1,000. */
  readonly ids: readonly number[]
  /** Cuts longer texts, and ends them with `…`. */
  readonly maxChars?: number | undefined
}

/** One entry for each id that names a rating. */
export interface Exchanges {
  readonly exchanges: readonly { readonly id: number; readonly exchange: Exchange }[]
}

/** A rating with its history. */
export interface WholeRating extends RatingRecord {
  /** Oldest first, and the current one last. */
  readonly revisions: readonly Revision[]
}

/** Asks for all that is stored of an answer's rating. */
export interface RecordRequest {
  readonly sessionId: string
  readonly messageId: string
  /** Chooses among sessions that have had the same id. By default the latest counts. */
  readonly version?: string | undefined
}

/** The rating, unless there is none. */
export type RecordResult = Result<WholeRating, { readonly code: 'rating-not-found' }>

/** Takes a delete back. */
export interface UndeleteRequest {
  /** What `record` gave before the delete. */
  readonly rating: WholeRating
}

/** The rating, unless it was never erased in this database or its answer has been rated again. */
export type UndeleteResult = Result<RatingRecord, { readonly code: 'rating-not-found' } | VersionConflict>

/** One rating in full. */
export interface RatingDetail extends WholeRating {
  readonly exchange: Exchange
}

/** No rating has this id. */
export interface RatingNotFound {
  readonly code: 'rating-not-found'
  readonly id: number
}

/** The rating, unless it is gone. */
export type ShowResult = Result<RatingDetail, RatingNotFound>

/** Erases a rating by its id, whether or not its session still exists. */
export interface RemoveRequest {
  readonly id: number
  /** When given, the rating must still have this version. */
  readonly ifVersion?: string | undefined
}

/** The rating is erased. */
export type RemoveResult = Result<{ readonly absent: true }, RatingNotFound | VersionConflict>

/** Asks for counts. */
export interface StatsRequest {
  readonly by: 'model' | 'provider' | 'category' | 'workspace' | 'day' | 'week'
  readonly filter?: Filter | undefined
}

/** The ratings that share one model, category, workspace, day or week. */
export interface Group {
  /** A day is `2027-01-31`, and a week is its Monday. Absent for the ratings that have no such field. */
  readonly key?: string
  readonly total: number
  readonly positive: number
  readonly negative: number
  /** `positive / total`. */
  readonly share: number
  /** The 95% Wilson interval of `share`. */
  readonly low: number
  readonly high: number
}

/** Days and weeks come in order of time, without the empty ones; other groups, largest first. */
export interface Stats {
  readonly groups: readonly Group[]
}

/** `jsonl`, `csv` and `stock` hold ratings; `kto`, `sft` and `dpo` hold conversations. */
export type ExportFormat = 'jsonl' | 'csv' | 'stock' | 'kto' | 'sft' | 'dpo'

/** Asks for a file. */
export interface ExportRequest {
  readonly format: ExportFormat
  readonly filter?: Filter | undefined
  /** Keeps only this many turns of each conversation, the rated one included. */
  readonly turns?: number | undefined
  /** Includes the model's reasoning. */
  readonly reasoning?: boolean | undefined
  /** How `kto` and `dpo` write a tool call's arguments; `object` by default. */
  readonly toolArguments?: 'object' | 'string' | undefined
}

/** Why a rating gave no row. */
export type SkipReason =
  | 'log-missing'
  | 'log-unreadable'
  | 'message-missing'
  | 'unsupported-content'
  | 'duplicate'
  | 'contradictory'
  | 'negative'
  | 'unpaired'
  | 'other-lifecycle'

/** The ratings left out for one reason. */
export interface Skipped {
  readonly reason: SkipReason
  readonly count: number
  /** The first 20. */
  readonly examples: readonly { readonly id: number; readonly detail: string }[]
}

/** What became of the ratings that matched. */
export interface ExportReport {
  readonly ratings: number
  readonly rows: number
  readonly skipped: readonly Skipped[]
}

/** A piece of the file. The last piece, and no other, has the `report`. */
export interface ExportChunk {
  /** May be empty. Written as UTF-8, the pieces in order are the file. */
  readonly text: string
  /** How many of the `total` matching ratings have been dealt with. */
  readonly done: number
  readonly total: number
  readonly report?: ExportReport
}

/** Ratings changed, in this process or another. */
export interface Changes {
  /** The sessions concerned, or `null` when they are too many to name. */
  readonly sessionIds: readonly string[] | null
}
