/**
 * Why a call gave no value: the code of a `FeedbackError`, or `unreachable`, `signed-out`, `not-loaded` or
 * `unknown`. The dictionaries say what each means and what to do about it.
 */
export type Failure = string

/** The host's own report of a fault. Any other error arose on the way there or back. */
export class HostError extends Error {}

/** dsh 0.1 passes on only an error's message, so the plugin ends each with its code in brackets. */
export function failureOf(error: unknown): Failure {
  console.warn('A call of dsh-local-feedback failed.', error)
  const message = String(error)
  const code = /\[([a-z-]+)\]$/.exec(message)?.[1]
  if (code) return code
  // A stream's errors are the app's own objects.
  if (error instanceof HostError || Object(error).code === 'gateway/input-invalid') return 'unknown'
  if (/HTTP 40[13]$/.test(message)) return 'signed-out'
  return message.endsWith('HTTP 404') ? 'not-loaded' : 'unreachable'
}
