// The boundary with Rust, which is crossed as JSON text.
import { join } from 'node:path'

import type * as Binding from './binding'
import { FeedbackError, malformed, messageOf, type FaultCode } from './errors'

interface Fault {
  readonly code: FaultCode | 'invalid-request'
  readonly message: string
}

/** Carries what a host callback threw through Rust, which can only carry an `Error`. */
export class Thrown extends Error {
  constructor(readonly value: unknown) {
    super(messageOf(value))
  }
}

/** Loaded on first use, so that a host still boots when it cannot be. */
export function addon(): typeof Binding {
  try {
    return require(join(__dirname, 'binding.js')) as typeof Binding
  } catch (cause) {
    const message =
      `the native addon for ${process.platform}-${process.arch} cannot be loaded. ` +
      'Install a build of dsh-local-feedback that was made for this platform.'
    throw new FeedbackError('addon-unavailable', message, { cause })
  }
}

/**
 * JSON would turn `NaN` into `null`, drop a function and call `toJSON`, any of which could make a
 * malformed request look sound. Each becomes a value that no field accepts.
 */
function faithfully(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const unfaithful =
    !Object.is(this[key], value) ||
    (typeof value === 'number'
      ? !Number.isFinite(value)
      : ['function', 'symbol', 'bigint'].includes(typeof value))
  return unfaithful ? [[]] : value
}

export function encode(request: unknown): string {
  return JSON.stringify(request, faithfully) ?? 'null'
}

function freeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(freeze)
  return value
}

/** Rust's serde types are what makes the JSON a `T`. */
export function decode<T>(json: string): T {
  return freeze(JSON.parse(json) as T)
}

function errorOf({ code, message }: Fault): Error {
  return code === 'invalid-request' ? malformed(message) : new FeedbackError(code, message)
}

/** Makes a native call at once, and settles with its value, its fault, or what the host threw. */
export async function call<T>(native: Pick<Binding.NativeRatings, 'call'>, method: string, request: unknown) {
  const json = await native.call(method, encode(request), Date.now()).catch((error: unknown) => {
    throw error instanceof Thrown ? error.value : error
  })
  return valueOf<T>(json)
}

/** The value in a reply. Throws its fault. */
export function valueOf<T>(json: string): T {
  const answer = decode<{ value: T } | { fault: Fault }>(json)
  if ('fault' in answer) throw errorOf(answer.fault)
  return answer.value
}

/** Makes a native object. A constructor cannot reply, so its fault comes as an error's message. */
export function construct<T>(make: () => T): T {
  try {
    return make()
  } catch (error) {
    const json = messageOf(error)
    throw json.startsWith('{"fault":') ? errorOf(decode<{ fault: Fault }>(json).fault) : error
  }
}
