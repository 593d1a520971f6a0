import type {
  Changes,
  Exchanges,
  ExchangesRequest,
  ExportChunk,
  ExportRequest,
  Page,
  PageRequest,
  RecordRequest,
  RecordResult,
  RemoveRequest,
  RemoveResult,
  ShowRequest,
  ShowResult,
  Stats,
  StatsRequest,
  UndeleteRequest,
  UndeleteResult,
} from './types'
import type { Rules } from './rules-api'

/** The ratings of all sessions. Results are deeply frozen, and no read holds a put up. */
export interface Ratings extends Rules {
  /** A page of ratings, newest first. `signal` stops a search of the logs. */
  list(request?: PageRequest, signal?: AbortSignal): Promise<Page>
  /** One rating with its whole turn and its history. */
  show(request: ShowRequest): Promise<ShowResult>
  /** The request, the answer and a summary of the turn, for each of several ratings. */
  exchanges(request: ExchangesRequest): Promise<Exchanges>
  /** Erases a rating and its history. */
  delete(request: RemoveRequest): Promise<RemoveResult>
  /** All that is stored of an answer's rating, without reading a log. Keep it to take a delete back. */
  record(request: RecordRequest): Promise<RecordResult>
  /** Brings back an erased rating with its id, its dates and its history. Repeating it changes nothing. */
  undelete(request: UndeleteRequest): Promise<UndeleteResult>
  /** Counts, with the positive share, its interval, and what a turn typically cost. */
  stats(request: StatsRequest, signal?: AbortSignal): Promise<Stats>
  /** A file in pieces, from one snapshot. Leaving the loop stops the export, and so does `signal`. */
  export(request: ExportRequest, signal?: AbortSignal): AsyncGenerator<ExportChunk, void, undefined>
  /** Changes made by any process, until `signal` aborts. The first item is empty: watching has begun. */
  watch(signal: AbortSignal): AsyncGenerator<Changes, void, undefined>
}
