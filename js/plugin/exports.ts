// Exports through the Remote. Each is a stream; a handle lets a host without streams pull one by calls,
// which pass the host's access checks as a route of our own would not.
import { randomUUID } from 'node:crypto'

import { FeedbackError, malformed } from '../api/errors'
import type { ExportChunk, ExportRequest } from '../api/types'
import type { Ratings } from '../api/ratings-api'
import type { LocalFeedbackRemote } from './remote-api'

const MAX_RUNNING = 8
/** Nothing says that a puller has left, and its snapshot would keep erased notes in the WAL. */
const IDLE_MS = 60_000

type Exports = Pick<LocalFeedbackRemote, 'export' | 'exportStart' | 'exportNext' | 'exportCancel'>

interface Pulled {
  readonly chunks: ReturnType<Ratings['export']>
  readonly idle: NodeJS.Timeout
  first?: IteratorResult<ExportChunk, void> | undefined
}

export function exportMethods(source: Ratings['export']): Exports {
  const running = new Set<unknown>()
  const pulled = new Map<string, Pulled>()

  async function* stream(request: ExportRequest, signal?: AbortSignal): Pulled['chunks'] {
    if (running.size >= MAX_RUNNING) {
      throw new FeedbackError('limit-exceeded', `${MAX_RUNNING} exports are already running; try again later`)
    }
    const leave = (): void => void running.delete(leave)
    running.add(leave)
    signal?.addEventListener('abort', leave)
    try {
      yield* source(request, signal)
    } finally {
      signal?.removeEventListener('abort', leave)
      leave()
    }
  }

  async function cancel(handle: string): Promise<void> {
    const { idle, chunks } = pulled.get(handle) ?? {}
    pulled.delete(handle)
    clearTimeout(idle)
    await chunks?.return()
  }

  return {
    export: stream,

    async exportStart(request) {
      const [handle, chunks] = [randomUUID(), stream(request)]
      // Awaited, so that a malformed request is refused here.
      const first = await chunks.next()
      pulled.set(handle, { chunks, first, idle: setTimeout(cancel, IDLE_MS, handle).unref() })
      return { handle }
    },

    async exportNext({ handle }) {
      const pull = pulled.get(handle)
      if (!pull) throw malformed('handle: no such export is running')
      const next = pull.first ?? pull.chunks.next()
      pull.first = undefined
      pull.idle.refresh()
      const { value: chunk } = await next
      if (!chunk) throw malformed('handle: the export has ended')
      if (chunk.report) await cancel(handle)
      return chunk
    },

    exportCancel: ({ handle }) => cancel(handle).then(() => ({ absent: true })),
  }
}
