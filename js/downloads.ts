// Exports that a browser pulls a chunk at a time. Remote calls are behind the host's login on both
// generations, which a route of our own would not be.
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
  /** The first chunk, until it is asked for. */
  ready?: ExportChunk | undefined
}

export class Downloads {
  private readonly running = new Map<string, Download>()

  /** Waits for the first chunk, so that a malformed request is refused here. */
  async start(chunks: Chunks): Promise<ExportHandle> {
    if (this.running.size >= MAX_RUNNING) {
      throw new FeedbackError('limit-exceeded', `${MAX_RUNNING} exports are already running; try again later`)
    }
    const handle = randomUUID()
    const download: Download = { chunks, idle: setTimeout(() => this.cancel(handle), IDLE_MS).unref() }
    this.running.set(handle, download)
    download.ready = await this.pull(handle, download)
    return { handle }
  }

  async next(handle: string): Promise<ExportChunk> {
    const download = this.running.get(handle)
    if (!download) throw malformed('handle: no such export is running')
    const { ready } = download
    download.ready = undefined
    const chunk = ready ?? (await this.pull(handle, download))
    if (chunk.report) this.cancel(handle)
    return chunk
  }

  private async pull(handle: string, { chunks, idle }: Download): Promise<ExportChunk> {
    try {
      idle.refresh()
      const { value } = await chunks.next()
      if (!value) throw malformed('handle: the export has ended')
      return value
    } catch (error) {
      this.cancel(handle)
      throw error
    }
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
