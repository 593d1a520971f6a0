import { setTimeout as delay } from 'node:timers/promises'

import type { NativeRatings } from './binding'
import type { HostFolders } from './host'
import { addon, call, construct, encode, valueOf } from './native'
import type { Changes, ExportChunk, FindTurnResult, HomeOptions, RateResult, RateTurnRequest } from './types'
import type { HomeRatings, Ratings } from './ratings-api'

/** Whose calls these are, which decides where rules may be written. */
type Origin = { readonly user: HomeOptions } | { readonly host: HostFolders }

/** Each look is one read of an index's last entry. */
const WATCH_INTERVAL_MS = 250

/** Opens a dsh home's ratings as the command line does, whether or not a host is running. */
export function openRatings(options: HomeOptions = {}): HomeRatings {
  const { NativeRatings } = addon()
  const native = construct(() => new NativeRatings(encode(options)))
  return {
    ...ratingsOf(native, () => ({ user: options })),
    import: (request = {}) => call(native, 'import', request),
    backup: (request) => call(native, 'backup', request),
    restore: (request) => call(native, 'restore', request),
    check: () => call(native, 'check', null),
    prune: (request = {}) => call(native, 'prune', request),
    close: async () => void (await call(native, 'close', null)),
  }
}

/** A call that may read many logs. Aborting stops that, and rejects with the signal's reason. */
async function search<T>(native: NativeRatings, method: string, request: unknown, signal?: AbortSignal) {
  signal?.throwIfAborted()
  const running = native.cancellable()
  const cancel = (): void => running.cancel()
  signal?.addEventListener('abort', cancel)
  try {
    return await call<T>(running, method, request)
  } finally {
    signal?.removeEventListener('abort', cancel)
    signal?.throwIfAborted()
  }
}

async function rate(native: NativeRatings, request: RateTurnRequest): Promise<RateResult> {
  const { workspace, ...rating } = request
  const { sessionId, messageId, rater } = rating
  if (sessionId !== undefined && messageId !== undefined) return call(native, 'rate', rating)
  const turn = await call<FindTurnResult>(native, 'findTurn', { sessionId, messageId, workspace, rater })
  if (!turn.ok) return turn
  return call(native, 'rate', { ...rating, sessionId: turn.value.sessionId, messageId: turn.value.messageId })
}

export function ratingsOf(native: NativeRatings, origin: () => Origin): Ratings {
  const onRules = async <T>(method: string, request: unknown) =>
    call<T>(native, method, { origin: origin(), request: request ?? null })
  return {
    list: (request = {}, signal) => search(native, 'list', request, signal),
    show: (request) => call(native, 'show', request),
    exchanges: (request) => call(native, 'exchanges', request),
    rate: (request) => rate(native, request),
    findTurn: (request = {}) => call(native, 'findTurn', request),
    unrated: (request = {}, signal) => search(native, 'unrated', request, signal),
    delete: (request) => call(native, 'delete', request),
    record: (request) => call(native, 'record', request),
    undelete: (request) => call(native, 'undelete', request),
    stats: (request, signal) => search(native, 'stats', request, signal),
    listRules: (request = {}) => onRules('listRules', request),
    addRule: (request) => onRules('addRule', request),
    removeRule: (request) => onRules('removeRule', request),
    compare: (request = {}, signal) => search(native, 'compare', request, signal),
    alternatives: (request, signal) => search(native, 'alternatives', request, signal),

    async *export(request, signal) {
      signal?.throwIfAborted()
      const running = construct(() => native.export(encode(request)))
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
      let after: number | undefined
      while (!signal.aborted) {
        const { cursor, sessionIds } = await call<Changes & { cursor: number }>(native, 'changes', after)
        if (cursor !== after) yield Object.freeze({ sessionIds })
        after = cursor
        await delay(WATCH_INTERVAL_MS, null, { signal }).catch(() => {})
      }
    },
  }
}
