import { inspect } from 'node:util'

/** Why a call failed, other than for a malformed request, which is a `TypeError`. */
export type FaultCode =
  | 'closed'
  | 'limit-exceeded'
  | 'not-durable'
  | 'unsafe'
  | 'host-timeout'
  | 'host-answer'
  | 'host-not-ready'
  | 'host-unsupported'
  | 'addon-unavailable'
  | 'invalid-config'
  | 'database-full'
  | 'database-unwritable'
  | 'database-locked'
  | 'database-corrupt'
  | 'database-too-new'
  | 'database-foreign'
  | 'database-io'
  | 'instruction-file'
  | 'io'

/** A fault. Its message gives the cause and, where there is one, the remedy. */
export class FeedbackError extends Error {
  override readonly name = 'FeedbackError'
  readonly code: FaultCode

  constructor(code: FaultCode, message: string, options?: { cause: unknown }) {
    super(message, options)
    this.code = code
  }
}

/** The code tells it from a `TypeError` that a host callback threw. */
export function malformed(message: string): TypeError {
  return Object.assign(new TypeError(message), { code: 'invalid-request' })
}

/** Works across realms, where `instanceof Error` does not. */
export function messageOf(thrown: unknown): string {
  const message = (thrown as { message?: unknown } | null | undefined)?.message
  return typeof message === 'string' ? message : inspect(thrown)
}
