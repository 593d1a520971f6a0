import { setTimeout as delay } from 'node:timers/promises'

import type { SessionEvent, SessionHeader } from '../../api/host'
import { has, type Context } from '../harness'
import type { Storage } from './storage'

/** How long after its unloading a session's last write is waited for. */
const UNLOAD_WINDOW_MS = 2000
const UNLOAD_POLL_MS = 10

interface Snapshot {
  readonly header: SessionHeader
  readonly revision: string
}

interface Handle {
  readonly header: SessionHeader
  read(): Promise<{ readonly events: readonly SessionEvent[] }>
  close(): Promise<void>
}

interface Persistence {
  stat(id: string): Promise<Snapshot | undefined>
  list(): Promise<readonly Snapshot[]>
  /** Never `'write'`, which locks the session and migrates its log. */
  open(id: string, access: 'read'): Promise<Handle>
}

/** dsh 0.1.5 has this storage too. */
export function storageOf02(persistence: unknown, ctx: Context): Storage | undefined {
  if (!has<Persistence>(persistence, 'stat', 'list', 'open')) return undefined

  // This host writes an unloaded session's last events in the background, and offers nothing to await.
  const unloading = new Map<string, { readonly events: number; readonly until: number }>()
  ctx.on('session/disposed', ({ header, seq }) => {
    const now = performance.now()
    for (const [id, { until }] of unloading) if (until < now) unloading.delete(id)
    unloading.set(header.id, { events: seq, until: now + UNLOAD_WINDOW_MS })
  })

  const loadNow: Storage['load'] = async (id) => {
    let handle: Handle | undefined
    try {
      handle = await persistence.open(id, 'read')
      return { header: handle.header, events: (await handle.read()).events }
    } catch (error) {
      if ((error as Error | undefined)?.name === 'SessionPersistenceNotFoundError') return undefined
      throw error
    } finally {
      await handle?.close()
    }
  }

  const settled = async (id: string): Promise<void> => {
    for (
      let last;
      (last = unloading.get(id)) && performance.now() < last.until;
      await delay(UNLOAD_POLL_MS)
    ) {
      const stored = await loadNow(id)
      // With no writer left it is absent for good; one that is still being written exists already.
      if (!stored || stored.events.length >= last.events) return void unloading.delete(id)
    }
  }

  return {
    ratingsInLogs: true,
    sessionIds: async () => (await persistence.list()).map(({ header }) => header.id),
    stat: (id) => settled(id).then(() => persistence.stat(id)),
    load: (id) => settled(id).then(() => loadNow(id)),
  }
}
