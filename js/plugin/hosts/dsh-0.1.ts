import type { SessionEvent, SessionHeader } from '../../api/host'
import { has } from '../harness'
import type { Storage } from './storage'

interface Persistence {
  inspect(id: string): Promise<{ readonly meta: SessionHeader }>
  readFrom(
    id: string,
    seq: number,
  ): Promise<{ readonly meta: SessionHeader; readonly events: readonly SessionEvent[] }>
  list(): Promise<readonly SessionHeader[]>
  /** Of the JSONL back end. Unlike `list`, it does not open every log and fail if one is damaged. */
  readStoredRevision?(id: string): Promise<string | undefined>
}

/** Both calls wait for a session that is being unloaded, and neither writes. */
export function storageOf01(persistence: unknown): Storage | undefined {
  if (!has<Persistence>(persistence, 'inspect', 'readFrom', 'list')) return undefined

  // This host throws a plain Error for an absent session, so storage is asked whether that was the cause.
  const unlessAbsent = (id: string) => async (error: unknown) => {
    const stored = persistence.readStoredRevision
      ? await persistence.readStoredRevision(id)
      : (await persistence.list()).find((header) => header.id === id)
    if (stored !== undefined) throw error
    return undefined
  }

  return {
    sessionIds: async () => (await persistence.list()).map(({ id }) => id),
    stat: (id) => persistence.inspect(id).then(({ meta }) => ({ header: meta }), unlessAbsent(id)),
    // `inspect` may answer from memory, so it proves nothing stored.
    load: (id) =>
      persistence.readFrom(id, 0).then(({ meta, events }) => ({ header: meta, events }), unlessAbsent(id)),
  }
}
