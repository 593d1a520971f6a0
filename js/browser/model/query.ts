import { failureOf, type Failure } from './failure'
import { Store } from './store'

export interface QueryState<Value> {
  /** The last value loaded. It stays while a newer one is on its way. */
  readonly value?: Value | undefined
  readonly loading?: boolean
  readonly failure?: Failure | undefined
}

/** A value that is loaded from the host. Each load abandons the one before. */
export class Query<Value> extends Store<QueryState<Value>> {
  #abort = new AbortController()

  constructor() {
    super({})
  }

  async load(read: (signal: AbortSignal) => Promise<Value>): Promise<void> {
    this.#abort.abort()
    const { signal } = (this.#abort = new AbortController())
    this.update({ loading: true, failure: undefined })
    try {
      const value = await read(signal)
      if (!signal.aborted) this.set({ value })
    } catch (error) {
      if (!signal.aborted) this.set({ failure: failureOf(error) })
    }
  }

  /** Abandons the load under way, and keeps the last value. */
  stop(): void {
    this.#abort.abort()
    this.update({ loading: false })
  }

  clear(): void {
    this.#abort.abort()
    this.set({})
  }
}
