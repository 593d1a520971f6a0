/** What we use of the web app's plugin context. An optional member exists on one host generation only. */
import type { ComponentType } from 'react'
import type { Dispose, Observable } from './model/store'

export interface SlotEntry {
  readonly name: string
  readonly id?: string
  readonly key?: string
  readonly order?: number
  /** Of the entries that share an id, the lowest shows. */
  readonly priority?: number
  readonly label?: () => string
}

export type RpcReply =
  | { readonly ok: true; readonly value: unknown }
  | { readonly ok: false; readonly error: { readonly message: string } }

/** The part of a conversation that the app has loaded. */
export interface SessionWindow extends Observable<{ openState: string; hasMore: boolean }> {
  loadOlder(): Promise<void>
  loadThrough?(seq: number): Promise<void>
}

interface ListedSession {
  readonly displayTitle: string
  readonly blank?: boolean
  readonly cwd?: string
  readonly agentPreset?: string
}

export interface SessionDirectory {
  readonly byId: Readonly<Record<string, ListedSession>>
}

export interface HostContext {
  effect(start: () => Dispose): void
  on(event: 'connection/reset', listener: () => void): Dispose
  /** A service that a host may lack. */
  get(name: string): unknown
  readonly slots: {
    /** Runs `start` once the slot exists, so never on a host without it. */
    inject(name: string, start: () => Dispose): Dispose
    register<Props>(entry: SlotEntry, component: ComponentType<Props>): Dispose
  }
  readonly connection: {
    readonly rpc: {
      call(channel: '/api', endpoint: string, payload: object, signal?: AbortSignal): Promise<RpcReply>
    }
  }
  readonly remote: {
    $mount(contribution: object): Promise<unknown>
    readonly $stream?: unknown
  }
  readonly locale: Observable<{ active: string }> & {
    register(namespace: string, dictionaries: Record<string, Record<string, string>>): Dispose
    bind(namespace: string): (key: string, values?: Record<string, string>) => string
  }
  readonly sessions: {
    readonly list: Observable<SessionDirectory>
    binding(id: string): { readonly session: SessionWindow } | undefined
    open?(id: string): void
  }
}
