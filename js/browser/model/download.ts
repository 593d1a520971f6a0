import type { ExportChunk, ExportReport } from '../../api/types'

export type Progress = Pick<ExportChunk, 'done' | 'total'>

export async function collectExport(
  chunks: AsyncIterable<ExportChunk>,
  onProgress: (progress: Progress) => void,
): Promise<{ content: Blob; report: ExportReport }> {
  // As Blobs, the pieces of a large file need not stay on the script's heap.
  const pieces: Blob[] = []
  for await (const { text, done, total, report } of chunks) {
    pieces.push(new Blob([text]))
    if (report) return { content: new Blob(pieces), report }
    onProgress({ done, total })
  }
  throw new Error('The export ended before its last row.')
}

export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content)
  Object.assign(document.createElement('a'), { href, download: name }).click()
  // Some browsers read the Blob only once the user has chosen where to save it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
