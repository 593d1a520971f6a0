// Makes a `Host` of the harness. An adapter is chosen by what the host can do, not by its version.
import { basename, resolve } from 'node:path'

import { FeedbackError } from '../../api/errors'
import type { Host, LogFolder, SessionHeader } from '../../api/host'
import { storageOf01 } from './dsh-0.1'
import { storageOf02 } from './dsh-0.2'
import { identity, select } from '../../api/stored-session'
import { has, homePath, type Context, type Sessions } from '../harness'
import { findSidecar } from './sidecar'

export const HOST_SERVICES = ['sessions', 'sessionPersistence']

export function unsupportedHost(): FeedbackError {
  const message =
    'this dsh does not offer its sessions in a way that dsh-local-feedback recognises. ' +
    'Upgrade dsh-local-feedback, or use dsh 0.1 or 0.2.'
  return new FeedbackError('host-unsupported', message)
}

interface Locator {
  locate(header: SessionHeader): { readonly kind: string; readonly path: string } | undefined
}

/** A JSONL back end says where any session's log would lie: `<root>/<workspace>/<session>/<file>`. */
function logFolder(persistence: unknown): LogFolder | undefined {
  const place = has<Locator>(persistence, 'locate')
    ? persistence.locate({ id: 'any', createdAt: 0 })
    : undefined
  return place?.kind === 'jsonl'
    ? { root: resolve(place.path, '../../..'), fileName: basename(place.path) }
    : undefined
}

/** The headless profile has no list of workspaces. */
export function workspaces(ctx: Context): string[] {
  const registry = ctx.get('workspaceRegistry') as { list(): { readonly path: string }[] } | undefined
  return registry?.list().map(({ path }) => path) ?? []
}

/** No session has an id that is too long for a folder's name. */
function unlessImpossible(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException | undefined)?.code !== 'ENAMETOOLONG') throw error
}

export function adapt(ctx: Context, directRead: boolean): Host {
  const [sessions, persistence] = HOST_SERVICES.map((service) => ctx.get(service))
  const storage = storageOf02(persistence, ctx) ?? storageOf01(persistence)
  if (!storage || !has<Sessions>(sessions, 'get', 'flush')) throw unsupportedHost()
  const { stat, load, ...stock } = storage

  return {
    ...stock,
    logs: directRead ? logFolder(persistence) : undefined,
    sidecar: () => findSidecar(ctx),
    folders: () => ({ home: homePath(ctx), workspaces: workspaces(ctx) }),

    async locate({ sessionId, liveOnly }) {
      const live = sessions.get(sessionId)
      if (live) return { header: identity(live.header), live: true }
      const stored = liveOnly ? null : await stat(sessionId).catch(unlessImpossible)
      if (!stored) return null
      const loaded = sessions.get(sessionId)
      return {
        header: identity((loaded ?? stored).header),
        live: loaded !== undefined,
        revision: stored.revision,
      }
    },

    async flush({ sessionId }) {
      const live = sessions.get(sessionId)
      if (!live) return 'not-live'
      return (await sessions.flush(live)) ? 'flushed' : 'no-listener'
    },

    async read(request) {
      const stored = await load(request.sessionId).catch(unlessImpossible)
      return stored ? select(stored.header, stored.events, request) : null
    },
  }
}
