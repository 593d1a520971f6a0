// The parts of the harness that we use, as every generation has them. Nothing is imported from it.
import type { SessionHeader } from '../api/host'

export interface LiveSession {
  readonly header: SessionHeader
  /** How many events it holds. */
  readonly seq: number
}

export interface Sessions {
  get(id: string): LiveSession | undefined
  /** Resolves to whether any listener took part. */
  flush(session: LiveSession): Promise<boolean>
}

/** A Cordis context. */
export interface Context {
  get(service: string): unknown
  provide(service: string, value: object): void
  inject(services: readonly string[], apply: (ctx: Context) => void): void
  effect(start: () => () => unknown): void
  on(event: 'session/disposed', listener: (session: LiveSession) => void): void
  /** Calls every listener, even if one throws. */
  parallel(event: string, payload: unknown): Promise<void>
}

export function has<T>(service: unknown, ...methods: (keyof T)[]): service is T {
  return methods.every((method) => typeof (service as Partial<T> | undefined)?.[method] === 'function')
}

/** The user's home, or a place in it. */
export function homePath(ctx: Context, ...segments: string[]): string | undefined {
  return (ctx.get('dshHomePath') as ((...segments: string[]) => string) | undefined)?.(...segments)
}
