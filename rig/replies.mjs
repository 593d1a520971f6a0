/** The replies that a child process still owes, by the id of each call. */
export class Replies {
  #awaited = new Map()

  expect(id) {
    return new Promise((resolve, reject) => this.#awaited.set(id, { resolve, reject }))
  }

  awaits(id) {
    return this.#awaited.has(id)
  }

  settle({ id, value, error }) {
    const awaited = this.#awaited.get(id)
    this.#awaited.delete(id)
    if (error) awaited?.reject(Object.assign(new Error(error.message), error))
    else awaited?.resolve(value)
  }

  abandon(error) {
    for (const id of this.#awaited.keys()) this.settle({ id, error })
  }
}
