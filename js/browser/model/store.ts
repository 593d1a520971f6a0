export type Dispose = () => void

/** What React's `useSyncExternalStore` reads. The host's own stores have this shape too. */
export interface Observable<State> {
  getSnapshot(): State
  subscribe(listener: () => void): Dispose
}

export class Store<State> implements Observable<State> {
  readonly #listeners = new Set<() => void>()
  #state: State

  constructor(state: State) {
    this.#state = state
  }

  getSnapshot(): State {
    return this.#state
  }

  subscribe(listener: () => void): Dispose {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  set(state: State): void {
    this.#state = state
    for (const listener of this.#listeners) listener()
  }

  protected update(changes: Partial<State>): void {
    this.set({ ...this.#state, ...changes })
  }
}
