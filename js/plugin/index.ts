// The harness plugin. It never throws from `apply`, which would stop dsh 0.1.0 from booting: whatever
// is wrong, the Remotes are published and each call rejects with the cause.
import { FeedbackError, messageOf } from '../api/errors'
import { MessageFeedbackService } from '../api/service'
import { DEFAULT_MAX_NOTE_BYTES, resolveConfig } from './config'
import { exportMethods } from './exports'
import { adapt, HOST_SERVICES, workspaces } from './hosts'
import type { Context } from './harness'
import { publish } from './publish'
import type { LocalFeedbackRemote, Settings } from './remote-api'
import { modelSelector } from './select-model'

export type { PluginConfig } from './config'

/** The plugin's name in the harness. */
export const name = 'local-feedback'
/** The session services are awaited inside, so that calls are still answered on a host without them. */
export const inject: readonly string[] = ['typert']

/** The web profile shows nothing that goes to the host's logger. */
function warn(message: string): void {
  console.error(`${name}: ${message}`)
}

function notReady(): FeedbackError {
  const message = 'dsh has not started its session storage yet. Try again in a moment.'
  return new FeedbackError('host-not-ready', message)
}

/** The service, or why there is none. */
class Backend {
  settings: Settings = { maxNoteBytes: DEFAULT_MAX_NOTE_BYTES, controls: true }
  private state: MessageFeedbackService | Error = notReady()

  get service(): MessageFeedbackService {
    if (this.state instanceof MessageFeedbackService) return this.state
    throw this.state
  }

  start(ctx: Context, rowConfig: unknown): void {
    try {
      const { service: options, directRead, controls } = resolveConfig(ctx, rowConfig)
      this.settings = { maxNoteBytes: this.settings.maxNoteBytes, controls }
      const service = new MessageFeedbackService({
        ...options,
        host: adapt(ctx, directRead),
        onChange: (change) =>
          ctx.parallel('local-feedback/changed', change).catch(({ errors }: AggregateError) => {
            warn(`a listener of local-feedback/changed failed: ${errors.map(messageOf).join('; ')}`)
          }),
        onImportProblem: ({ source, reason }) =>
          warn(`not imported: ${JSON.stringify(`${source}: ${reason}`)}`),
      })
      this.settings = { maxNoteBytes: options.maxNoteBytes, controls }
      this.state = service
      ctx.effect(() => () => {
        if (this.state === service) this.state = notReady()
        return service.close()
      })
    } catch (error) {
      const message = `invalid configuration: ${messageOf(error)}. Correct the row "${name}" in the profile's cordis.patch.yml.`
      this.state =
        error instanceof TypeError ? new FeedbackError('invalid-config', message) : (error as Error)
      warn(`ratings are unavailable: ${messageOf(this.state)}`)
    }
  }
}

/** Called by the harness with its context and the row's `config`, a `PluginConfig`. */
export function apply(context: unknown, config?: unknown): void {
  const [ctx, backend] = [context as Context, new Backend()]

  const messageFeedback: Pick<MessageFeedbackService, 'list' | 'put' | 'delete'> = {
    list: (request) => backend.service.list(request),
    put: (request) => backend.service.put(request),
    delete: (request) => backend.service.delete(request),
  }
  const localFeedback: LocalFeedbackRemote = {
    settings: async () => backend.settings,
    workspaces: async () => ({ paths: workspaces(ctx) }),
    list: (request, signal) => backend.service.ratings.list(request, signal),
    exchanges: (request) => backend.service.ratings.exchanges(request),
    show: (request) => backend.service.ratings.show(request),
    delete: (request) => backend.service.ratings.delete(request),
    rate: (request) => backend.service.ratings.rate(request),
    findTurn: (request) => backend.service.ratings.findTurn(request),
    unrated: (request, signal) => backend.service.ratings.unrated(request, signal),
    record: (request) => backend.service.ratings.record(request),
    undelete: (request) => backend.service.ratings.undelete(request),
    stats: (request, signal) => backend.service.ratings.stats(request, signal),
    listRules: (request) => backend.service.ratings.listRules(request),
    addRule: (request) => backend.service.ratings.addRule(request),
    removeRule: (request) => backend.service.ratings.removeRule(request),
    compare: (request, signal) => backend.service.ratings.compare(request, signal),
    alternatives: (request, signal) => backend.service.ratings.alternatives(request, signal),
    attempt: (request) => backend.service.attempt(request),
    selectModel: modelSelector(ctx),
    watch: (_request, signal) => backend.service.ratings.watch(signal),
    ...exportMethods((request, signal) => backend.service.ratings.export(request, signal)),
  }

  try {
    ctx.inject(HOST_SERVICES, (inner) => backend.start(inner, config))
    publish(ctx, { messageFeedback, localFeedback })
  } catch (error) {
    warn(
      `cannot take the stock plugin's place: ${messageOf(error)}. Keep the row "message-feedback" disabled.`,
    )
  }
}
