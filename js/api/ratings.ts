import { setTimeout as delay } from 'node:timers/promises'

import type { NativeLibrary } from './binding'
import { addon, construct, encode, reply, valueOf } from './native'
import type { Changes, ExportChunk } from './queries'
import type { Ratings } from './ratings-api'

/** Each look is one read of an index's last entry. */
const WATCH_INTERVAL_MS = 250

/** Which ratings to open. */
export interface HomeOptions {
  /** The dsh home. By default `DSH_HOME`, else `~/.dsh`. */
  readonly home?: string | undefined
  /** By default `local-feedback/feedback.sqlite3` in the home. */
  readonly database?: string | undefined
  /** The folder of session logs. By default `sessions` in the home. */
  readonly sessions?: string | undefined
  /** Who the history says made each change. By default the OS user. */
  readonly actor?: string | undefined
}

/** Opens a dsh home's ratings as the command line does, whether or not a host is running. */
export function openRatings(options: HomeOptions = {}): Ratings & { close(): Promise<void> } {
  const { NativeLibrary } = addon()
  const library = construct(() => new NativeLibrary(encode(options)))
  return { ...ratingsOf(library), close: async () => void (await reply(() => library.close())) }
}

export function ratingsOf(library: NativeLibrary): Ratings {
  return {
    list: (request = {}) => reply(() => library.list(encode(request))),
    show: (request) => reply(() => library.show(encode(request))),
    exchanges: (request) => reply(() => library.exchanges(encode(request))),
    delete: (request) => reply(() => library.delete(encode(request), Date.now())),
    record: (request) => reply(() => library.record(encode(request))),
    undelete: (request) => reply(() => library.undelete(encode(request))),
    stats: (request) => reply(() => library.stats(encode(request))),

    async *export(request, signal) {
      signal?.throwIfAborted()
      const running = construct(() => library.export(encode(request)))
      const cancel = (): void => running.cancel()
      signal?.addEventListener('abort', cancel)
      try {
        for (;;) {
          const [json, text] = await running.next()
          signal?.throwIfAborted()
          const progress = valueOf<Omit<ExportChunk, 'text'> | null>(json)
          if (!progress) return
          yield Object.freeze({ text, ...progress })
        }
      } finally {
        signal?.removeEventListener('abort', cancel)
        cancel()
      }
    },

    async *watch(signal) {
      for (
        let after: number | undefined;
        !signal.aborted;
        await delay(WATCH_INTERVAL_MS, null, { signal }).catch(() => {})
      ) {
        const { cursor, sessionIds } = await reply<Changes & { cursor: number }>(() =>
          library.changes(encode({ after })),
        )
        if (cursor !== after) yield Object.freeze({ sessionIds })
        after = cursor
      }
    },
  }
}
