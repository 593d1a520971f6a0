import type { ExportChunk, ExportHandle, ExportRequest, LocalFeedbackRemote } from '../wire'

interface Pulls extends Pick<LocalFeedbackRemote, 'exportStart' | 'exportCancel'> {
  exportNext(request: ExportHandle, signal: AbortSignal): Promise<ExportChunk>
}

/** An export's calls as one stream, for a host that has no streams. */
export async function* pullExport(
  remote: Pulls,
  request: ExportRequest,
  signal: AbortSignal,
): AsyncGenerator<ExportChunk, void, undefined> {
  // Not abortable: without the handle we could not tell the host to stop.
  const handle = await remote.exportStart(request)
  let chunk: ExportChunk | undefined
  try {
    while (!chunk?.report) yield (chunk = await remote.exportNext(handle, signal))
  } finally {
    // Should this fail too, the host drops the export by itself after a minute.
    if (!chunk?.report) remote.exportCancel(handle).catch(() => {})
  }
}
