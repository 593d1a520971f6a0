import type { Changes, ExportChunk, ExportRequest } from '../api/types'
import type { AttemptRequest, AttemptResult, Result, SessionNotFound } from '../api/types'
import type { Ratings } from '../api/ratings-api'

/** What the browser needs to know of the plugin. It is answered even when storage is failing. */
export interface Settings {
  readonly maxNoteBytes: number
  /** Whether our controls take the place of the stock thumbs. */
  readonly controls: boolean
}

/** Names an export in progress. One that is left alone for a minute is cancelled. */
export interface ExportHandle {
  readonly handle: string
}

/** Chooses the model of a live session's next turn. */
export interface SelectModelRequest {
  readonly sessionId: string
  readonly provider: string
  readonly model: string
}

export type SelectModelResult = Result<
  { readonly selected: true },
  SessionNotFound | { readonly code: 'model-unavailable' }
>

/** The Remote `localFeedback`, also `ctx.localFeedback` in the host. Each method takes one `request`. */
export interface LocalFeedbackRemote extends Omit<Ratings, 'export' | 'watch'> {
  settings(request: object): Promise<Settings>
  /** The folders in which rules may be kept. */
  workspaces(request: object): Promise<{ readonly paths: readonly string[] }>
  /** An answer's turn, rated or not, and how to send its request again. */
  attempt(request: AttemptRequest): Promise<AttemptResult>
  /** As the host's own call, but the user's default model is the same afterwards. */
  selectModel(request: SelectModelRequest): Promise<SelectModelResult>
  /** A stream, so not on dsh 0.1.0. It is the faster way to export, and waits for a slow reader. */
  export(request: ExportRequest, signal?: AbortSignal): AsyncIterable<ExportChunk>
  /** The same export, pulled a chunk at a time, on every host. */
  exportStart(request: ExportRequest): Promise<ExportHandle>
  /** Call until a chunk has the `report`. */
  exportNext(request: ExportHandle): Promise<ExportChunk>
  exportCancel(request: ExportHandle): Promise<{ readonly absent: true }>
  /** A stream, so not on dsh 0.1.0. Its first item names no session and means that watching has begun. */
  watch(request: object, signal: AbortSignal): AsyncIterable<Changes>
}
