// Exports that a browser pulls a chunk at a time. Remote calls are behind the host's login on both
// generations, which a route of our own would not be.
import { randomUUID } from 'node:crypto'

import { FeedbackError, malformed } from './errors'
import type { ExportChunk } from './queries'
import type { ExportHandle } from './remote-api'

const MAX_RUNNING = 8
/** An abandoned export would hold its snapshot, and so keep erased notes in the WAL. */
const IDLE_MS = 60_000

interface Download {
  readonly chunks: AsyncGenerator<ExportChunk, void, undefined>
  readonly idle: NodeJS.Timeout
}

export class Downloads {
  private readonly running = new Map<string, Download>()

  start(chunks: Download['chunks']): ExportHandle {
    if (this.running.size >= MAX_RUNNING) {
      throw new FeedbackError('limit-exceeded', `${MAX_RUNNING} exports are already running; try again later`)
    }
    const handle = randomUUID()
    this.running.set(handle, { chunks, idle: setTimeout(() => this.cancel(handle), IDLE_MS).unref() })
    return { handle }
  }

  async next(handle: string): Promise<ExportChunk> {
    const download = this.running.get(handle)
    let chunk: ExportChunk | void = undefined
    try {
      download?.idle.refresh()
      chunk = (await download?.chunks.next())?.value
      if (!chunk) throw malformed('handle: no such export is running')
      return chunk
    } finally {
      if (!chunk || chunk.report) this.cancel(handle)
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
