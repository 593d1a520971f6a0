// How a method of a Remote is described, to the host and to its web app alike.

export const PACKAGE = 'dsh-local-feedback'
export const STREAMS = ['watch', 'export'] as const

export const isStream = (method: string): boolean => STREAMS.some((stream) => stream === method)

const takesSignal = (namespace: string, method: string): boolean =>
  isStream(method) ||
  (namespace === 'localFeedback' && ['list', 'stats', 'unrated', 'compare', 'alternatives'].includes(method))

/** Lets everything through: Rust validates, and the host would drop the message that names the field. */
const anything = { _zod: {}, parse: (value: unknown): unknown => value }
const codec = { mode: 'strict', typeSymbol: `${PACKAGE}#Json`, schema: anything, create: () => anything }

export function invocation(namespace: string, method: string): object {
  return {
    id: `${PACKAGE}#${namespace}/${method}`,
    service: namespace,
    namespace,
    method,
    invocation: { kind: 'direct' },
    parameters: [{ name: 'request', wire: 'request', source: 'json', codec }],
    result: codec,
    ...(isStream(method) && { mode: 'stream' }),
    ...(takesSignal(namespace, method) && { cancellation: { parameter: 'signal' } }),
  }
}
