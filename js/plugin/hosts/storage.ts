import type { Host, SessionHeader, StoredSession } from '../../api/host'

/** What differs between generations of the harness. Both calls give `undefined` for an absent session. */
export interface Storage extends Pick<Host, 'ratingsInLogs' | 'sessionIds'> {
  stat(id: string): Promise<{ readonly header: SessionHeader; readonly revision?: string } | undefined>
  load(id: string): Promise<StoredSession | undefined>
}
