/** What every component shares, and the hooks that reach it. */
import { createContext, useCallback, useContext, useSyncExternalStore } from 'react'
import type { Settings } from '../plugin/remote-api'
import { ChangeFeed } from './changes'
import type { HostContext } from './host'
import { SessionController } from './model/controller'
import { Store, type Observable } from './model/store'
import { connect, type Remotes } from './remote'
import { mountStreams, type Streams } from './streams'
import { en, type Translate } from './text/en'
import { zh } from './text/zh'

const LOCALE_NAMESPACE = 'local-feedback'

export interface Services {
  readonly ctx: HostContext
  readonly remotes: Remotes
  readonly streams: Promise<Streams | undefined>
  readonly changes: ChangeFeed
  /** `undefined` until the host has been asked. */
  readonly settings: Observable<Partial<Settings> | undefined>
  readonly t: Translate
  controllerOf(sessionId: string): SessionController
}

export function createServices(ctx: HostContext): Services {
  ctx.effect(() => ctx.locale.register(LOCALE_NAMESPACE, { en, zh }))
  const remotes = connect(ctx.connection.rpc)
  const streams = mountStreams(ctx)
  const changes = new ChangeFeed(ctx, streams)
  const controllers = new Map<string, SessionController>()
  const settings = new Store<Partial<Settings> | undefined>(undefined)

  // The controls work without the settings, since the host enforces the note limit too.
  const readSettings = () =>
    remotes.localFeedback.settings({}).then(
      (answer) => settings.set(answer),
      () => settings.set(settings.getSnapshot() ?? {}),
    )
  void readSettings()

  changes.subscribe((sessionIds) => {
    if (!sessionIds) void readSettings()
    for (const id of sessionIds ?? controllers.keys()) controllers.get(id)?.invalidate()
  })

  function controllerOf(sessionId: string) {
    const controller =
      controllers.get(sessionId) ??
      new SessionController(sessionId, remotes.messageFeedback, () => changes.tellOtherTabs(sessionId))
    controllers.set(sessionId, controller)
    return controller
  }

  return { ctx, remotes, streams, changes, settings, controllerOf, t: ctx.locale.bind(LOCALE_NAMESPACE) }
}

export const ServicesContext = createContext<Services | undefined>(undefined)

export function useServices(): Services {
  const services = useContext(ServicesContext)
  if (!services) throw new Error('This component needs a ServicesContext above it.')
  return services
}

export function useStore<State>(store: Observable<State>): State {
  const subscribe = useCallback((listener: () => void) => store.subscribe(listener), [store])
  return useSyncExternalStore(subscribe, () => store.getSnapshot())
}
