import { createHash } from 'node:crypto'

/** A repeatable source of test data. It has no dependencies, so that it also loads inside a host. */
export class Random {
  #state

  /** @param {string | number} seed */
  constructor(seed) {
    this.#state = createHash('sha256').update(JSON.stringify(seed)).digest().readInt32LE() || 1
  }

  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit) {
    // xorshift32
    this.#state ^= this.#state << 13
    this.#state ^= this.#state >>> 17
    this.#state ^= this.#state << 5
    return Math.floor(((this.#state >>> 0) / 2 ** 32) * limit)
  }

  chance(percent) {
    return this.below(100) < percent
  }

  pick(choices) {
    return choices[this.below(choices.length)]
  }

  uuid() {
    return 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replaceAll('x', () => this.below(16).toString(16))
  }
}
