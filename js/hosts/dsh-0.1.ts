import type { SessionEvent, SessionHeader } from '../host'
import { has } from './harness'
import type { Storage } from './storage'

interface Persistence {
  inspect(id: string): Promise<{ readonly meta: SessionHeader }>
  readFrom(
    id: string,
    seq: number,
  ): Promise<{ readonly meta: SessionHeader; readonly events: readonly SessionEvent[] }>
}

/** Both calls wait for a session that is being unloaded, and neither writes. */
export function storageOf01(persistence: unknown): Storage | undefined {
  if (!has<Persistence>(persistence, 'inspect', 'readFrom')) return undefined
  return {
    // `listSnapshots` would open every log, and fail if any one is damaged.
    stat: async (id) => ({ header: (await persistence.inspect(id)).meta }),
    // `inspect` may answer from memory, so it proves nothing stored.
    async load(id) {
      const { meta, events } = await persistence.readFrom(id, 0)
      return { header: meta, events }
    },
  }
}
