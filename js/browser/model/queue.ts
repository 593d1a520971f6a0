/** Runs tasks one at a time. */
export class Queue {
  readonly #waiting = new Map<unknown, Promise<unknown>>()
  #tail: Promise<unknown> = Promise.resolve()

  /** Adding a task that still waits for its turn does nothing, so a burst of refreshes costs one. */
  add<Value>(task: () => Promise<Value>): Promise<Value> {
    const run = () => {
      this.#waiting.delete(task)
      return task()
    }
    if (!this.#waiting.has(task)) this.#waiting.set(task, (this.#tail = this.#tail.then(run, run)))
    return this.#waiting.get(task) as Promise<Value>
  }
}
