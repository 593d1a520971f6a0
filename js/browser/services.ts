/** What every component shares, and the hooks that reach it. */
import { createContext, useCallback, useContext, useSyncExternalStore } from 'react'
import { createAgain, type Again } from './again'
import { ChangeFeed } from './changes'
import type { HostContext } from './host'
import { Answers } from './model/answers'
import { Conversation } from './model/conversation'
import type { ExportSource } from './model/exporter'
import { once } from './model/once'
import { pullExport } from './model/pull-export'
import { Review } from './model/review'
import { Store, type Observable } from './model/store'
import { connect } from './remote'
import { Rules } from './rules/rules'
import { mountStreams } from './streams'
import { en, type Translate } from './text/en'
import { zh } from './text/zh'
import type { Settings } from './wire'

const LOCALE_NAMESPACE = 'local-feedback'

export interface Services {
  readonly ctx: HostContext
  /** `undefined` until the host has been asked. */
  readonly settings: Observable<Partial<Settings> | undefined>
  readonly t: Translate
  readonly answers: Answers
  readonly rules: Rules
  readonly again: Again
  conversationOf(sessionId: string): Conversation
  /** Without a session, the Ratings page. */
  reviewOf(sessionId: string | undefined): Review
}

export function createServices(ctx: HostContext): Services {
  ctx.effect(() => ctx.locale.register(LOCALE_NAMESPACE, { en, zh }))
  const remotes = connect(ctx.connection.rpc)
  const streams = mountStreams(ctx)
  const changes = new ChangeFeed(ctx, streams)
  const answers = new Answers(remotes, (sessionId) => changes.announce(sessionId))
  const conversations = new Map<string, Conversation>()
  const reviews = new Map<string | undefined, Review>()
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
    const concerns = (id?: string) => !sessionIds || !id || sessionIds.includes(id)
    for (const [id, conversation] of conversations) if (concerns(id)) conversation.refresh()
    for (const { filter, listing } of reviews.values()) if (concerns(filter.session)) listing.refresh()
  })

  const exports: ExportSource = async function* (request, signal) {
    yield* (await streams)?.export(request, signal) ?? pullExport(remotes.localFeedback, request, signal)
  }

  return {
    ctx,
    settings,
    t: ctx.locale.bind(LOCALE_NAMESPACE),
    answers,
    rules: new Rules(remotes),
    again: createAgain(ctx, remotes, answers),
    conversationOf: (id) => once(conversations, id, () => new Conversation(id, remotes, answers)),
    reviewOf: (id) => once(reviews, id, () => new Review(id, remotes, answers, exports)),
  }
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
