import type { Host, SessionEvent, SessionHeader } from '../host'

/** What differs between generations of the harness: how its stored sessions are reached. */
export interface Storage extends Pick<Host, 'ratingsInLogs' | 'sessionIds'> {
  stat(id: string): Promise<{ readonly header: SessionHeader; readonly revision?: string } | undefined>
  load(id: string): Promise<{ readonly header: SessionHeader; readonly events: readonly SessionEvent[] }>
}

/** Both generations throw for an absent session, in these words; so does the OS for an impossible name. */
export async function orAbsent<T>(id: string, lookup: Promise<T>): Promise<T | null> {
  try {
    return await lookup
  } catch (error) {
    const { message, code } = Object(error) as { message?: unknown; code?: unknown }
    if (message === `session "${id}" not found` || code === 'ENAMETOOLONG') return null
    throw error
  }
}
