import type {
  Alternatives,
  AlternativesRequest,
  BackupReport,
  Changes,
  CheckReport,
  CompareRequest,
  Comparison,
  Exchanges,
  ExchangesRequest,
  ExportChunk,
  ExportRequest,
  FileRequest,
  FindTurnRequest,
  FindTurnResult,
  ImportReport,
  ImportRequest,
  Page,
  PageRequest,
  PruneRequest,
  RateResult,
  RateTurnRequest,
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
  UnratedPage,
  UnratedRequest,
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
  /** Creates or changes a rating, yours or another rater's, once its answer is proven stored. */
  rate(request: RateTurnRequest): Promise<RateResult>
  /** The turn that `rate` would take, given the same ids. */
  findTurn(request?: FindTurnRequest): Promise<FindTurnResult>
  /** A page of the finished turns that have no rating, newest first. */
  unrated(request?: UnratedRequest, signal?: AbortSignal): Promise<UnratedPage>
  /** Erases a rating and its history. */
  delete(request: RemoveRequest): Promise<RemoveResult>
  /** All that is stored of an answer's rating, without reading a log. Keep it to take a delete back. */
  record(request: RecordRequest): Promise<RecordResult>
  /** Brings back an erased rating with its id, its dates and its history. Repeating it changes nothing. */
  undelete(request: UndeleteRequest): Promise<UndeleteResult>
  /** Counts, with the positive share, its interval, and what a turn typically cost. */
  stats(request: StatsRequest, signal?: AbortSignal): Promise<Stats>
  /** Wins, losses and ties for each pair of models, on the prompts that both answered. */
  compare(request?: CompareRequest, signal?: AbortSignal): Promise<Comparison>
  /** The other answers to the prompt that one answer had. */
  alternatives(request: AlternativesRequest, signal?: AbortSignal): Promise<Alternatives>
  /** A file in pieces, from one snapshot. Leaving the loop stops the export, and so does `signal`. */
  export(request: ExportRequest, signal?: AbortSignal): AsyncGenerator<ExportChunk, void, undefined>
  /** Changes made by any process, until `signal` aborts. The first item is empty: watching has begun. */
  watch(signal: AbortSignal): AsyncGenerator<Changes, void, undefined>
}

/** The ratings of a home, with the commands that work on its files. */
export interface HomeRatings extends Ratings {
  /** Merges a file, or all that the stock plugin stored in the home. It only adds. */
  import(request?: ImportRequest): Promise<ImportReport>
  /** Copies the database to a new file, even while hosts write to it. */
  backup(request: FileRequest): Promise<BackupReport>
  /** Brings back what a backup or a `jsonl` export holds, keeping later changes. */
  restore(request: FileRequest): Promise<ImportReport>
  /** Checks the database, and finds the ratings whose session or message is gone. */
  check(): Promise<CheckReport>
  /** Finds those ratings, and with `yes` erases them. Rejects with `unsafe` if the logs may only be misplaced. */
  prune(request?: PruneRequest): Promise<CheckReport>
  close(): Promise<void>
}
