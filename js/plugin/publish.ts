// Publishes services as Remotes, in the one shape that every generation of the host accepts.
import { FeedbackError, messageOf } from '../api/errors'
import type { Context } from './harness'
import { invocation, isStream, PACKAGE } from './invocation'

type Methods = Readonly<Record<string, (request: never, signal: AbortSignal) => unknown>>

function forTheWire(endpoint: string, error: unknown): unknown {
  // dsh 0.1.0 passes on nothing but the message, so that carries the code.
  if (error instanceof FeedbackError) {
    return new FeedbackError(error.code, `${error.message} [${error.code}]`, { cause: error.cause })
  }
  // A malformed request gets the code that later hosts give one, and keeps our message.
  if ((error as { code?: unknown } | undefined)?.code !== 'invalid-request') return error
  const details = { endpoint, field: 'request' }
  return Object.assign(new TypeError(messageOf(error)), {
    isDSHRemoteError: true,
    code: 'gateway/input-invalid',
    details,
  })
}

/** Provides each service as `ctx.<namespace>`, and each of its methods as `/api/<namespace>/<method>`. */
export function publish(ctx: Context, remotes: Readonly<Record<string, object>>): void {
  const invocations = Object.entries(remotes).flatMap(([namespace, methods]) => {
    const service: Record<string, unknown> = {}
    for (const [name, method] of Object.entries(methods as Methods)) {
      const call = async (request: never, signal: AbortSignal): Promise<unknown> => {
        try {
          return await method(request, signal)
        } catch (error) {
          throw forTheWire(`${namespace}/${name}`, error)
        }
      }
      const stream = async function* (request: never, signal: AbortSignal): AsyncIterable<unknown> {
        try {
          yield* method(request, signal) as AsyncIterable<unknown>
        } catch (error) {
          throw forTheWire(`${namespace}/${name}`, error)
        }
      }
      service[name] = isStream(name) ? stream : call
    }
    service['typertRemote'] = { service, serviceKey: namespace, namespace }
    ctx.provide(namespace, service)
    return Object.keys(methods).map((method) => invocation(namespace, method))
  })

  const typert = ctx.get('typert') as { register(manifest: object): unknown }
  typert.register({
    package: PACKAGE,
    face: 'host',
    schemas: [],
    model: { services: [], events: [], objects: [] },
    invocations,
  })
}
