// Publishes services as Remotes, in the one shape that both generations of the host accept.
import { messageOf } from './errors'
import type { Context } from './hosts/harness'
import { invocation, isStream, PACKAGE } from './invocation'

type Methods = Readonly<Record<string, (request: never, signal: AbortSignal) => unknown>>

/** Gives a malformed request the code that dsh 0.2 gives one, and keeps our message. */
function forTheWire(endpoint: string, error: unknown): unknown {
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

/** dsh 0.2 compresses its answers. For an export's chunks that takes longer than the export itself. */
export function sendUncompressed(ctx: Context, endpoint: string): void {
  ctx.on('connection/request', (request, response, next) => {
    if (request.url === `/api/${endpoint}`) response.setHeader('cache-control', 'no-transform')
    return next()
  })
}
