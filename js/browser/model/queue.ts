type Task = () => Promise<void>

/** Runs tasks one at a time. Reads share it with writes, so a slow read cannot undo a later write. */
export class Queue {
  readonly #waiting = new Map<Task, Promise<void>>()
  #tail = Promise.resolve()

  /** Adding a task that still waits for its turn does nothing, so a burst of refreshes costs one. */
  add(task: Task): Promise<void> {
    const waiting = this.#waiting.get(task)
    if (waiting) return waiting

    const run = () => {
      this.#waiting.delete(task)
      return task()
    }
    this.#tail = this.#tail.then(run, run)
    this.#waiting.set(task, this.#tail)
    return this.#tail
  }
}
