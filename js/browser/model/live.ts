import { Queue } from './queue'
import { Store, type Dispose } from './store'

/** State that is read from the host when it comes on screen, and again on each change while it is there. */
export abstract class Live<State> extends Store<State> {
  readonly #queue = new Queue()
  readonly #read = () => this.read()
  #viewers = 0

  view(): Dispose {
    if (++this.#viewers === 1) this.refresh()
    return () => this.#viewers--
  }

  refresh(): void {
    if (this.#viewers > 0) void this.#queue.add(this.#read)
  }

  protected abstract read(): Promise<void>
}
