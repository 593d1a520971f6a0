import type { ExportChunk, ExportReport, ExportRequest } from '../../queries'
import type { Remotes } from '../remote'

export type Progress = Pick<ExportChunk, 'done' | 'total'>

/** Collects an export through the Remote, the one route that the host guards on both generations. */
export async function collectExport(
  remote: Remotes['localFeedback'],
  request: ExportRequest,
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
): Promise<{ content: Blob; report: ExportReport }> {
  // Not abortable: without the handle we could not tell the host to stop.
  const handle = await remote.exportStart(request)
  // As Blobs, the pieces of a large file need not stay on the script's heap.
  const pieces: Blob[] = []
  try {
    for (;;) {
      const { text, done, total, report } = await remote.exportNext(handle, signal)
      pieces.push(new Blob([text]))
      if (report) return { content: new Blob(pieces), report }
      onProgress({ done, total })
    }
  } catch (error) {
    // Should this fail too, the host drops the export by itself after a minute.
    remote.exportCancel(handle).catch(() => {})
    throw error
  }
}

export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content)
  Object.assign(document.createElement('a'), { href, download: name }).click()
  // Some browsers read the Blob only once the user has chosen where to save it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
