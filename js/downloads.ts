// The exports that are running through the Remote. Its calls pass the host's checks on both
// generations, which a route of our own would not.
import { randomUUID } from 'node:crypto'

import { FeedbackError, malformed } from './errors'
import type { ExportChunk } from './queries'
import type { ExportHandle } from './remote-api'

const MAX_RUNNING = 8
/** An abandoned export would hold its snapshot, and so keep erased notes in the WAL. */
const IDLE_MS = 60_000

type Chunks = AsyncGenerator<ExportChunk, void, undefined>

interface Download {
  readonly chunks: Chunks
  readonly idle: NodeJS.Timeout
  /** Made while the caller is busy with the one before. */
  next: Promise<ExportChunk>
}

function pull(chunks: Chunks): Promise<ExportChunk> {
  const next = chunks
    .next()
    .then(({ value }) => value ?? Promise.reject(malformed('handle: the export has ended')))
  // A failure waits for the call that asks for this chunk.
  next.catch(() => {})
  return next
}

export class Downloads {
  private readonly running = new Map<string, Download>()

  /** Waits for the first chunk, so that a malformed request is refused here. */
  async start(chunks: Chunks): Promise<ExportHandle> {
    if (this.running.size >= MAX_RUNNING) {
      throw new FeedbackError('limit-exceeded', `${MAX_RUNNING} exports are already running; try again later`)
    }
    const [handle, next] = [randomUUID(), pull(chunks)]
    this.running.set(handle, { chunks, next, idle: setTimeout(() => this.cancel(handle), IDLE_MS).unref() })
    await this.orCancel(handle, next)
    return { handle }
  }

  async next(handle: string): Promise<ExportChunk> {
    const download = this.running.get(handle)
    if (!download) throw malformed('handle: no such export is running')
    const { next, chunks, idle } = download
    download.next = pull(chunks)
    idle.refresh()
    const chunk = await this.orCancel(handle, next)
    if (chunk.report) this.cancel(handle)
    return chunk
  }

  private orCancel(handle: string, chunk: Promise<ExportChunk>): Promise<ExportChunk> {
    return chunk.catch((error: unknown) => {
      this.cancel(handle)
      throw error
    })
  }

  cancel(handle: string): void {
    const download = this.running.get(handle)
    this.running.delete(handle)
    clearTimeout(download?.idle)
    void download?.chunks.return()
  }

  cancelAll(): void {
    for (const handle of this.running.keys()) this.cancel(handle)
  }
}
