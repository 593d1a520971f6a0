/** The tables of a section that compares stock with ours. */
import * as floors from './floors.mjs'
import { TRANSPORTS } from './hosts.mjs'
import { printTable, speedup } from './report.mjs'

/** Collects rows for both transports. Goals apply in process; over HTTP a floor includes the round trip. */
export class Comparison {
  #rows = { inProcess: [], overHttp: [] }

  constructor(title, hosts) {
    this.title = `${title}, dsh ${hosts.ours.generation}`
    this.hosts = hosts
  }

  /** @param {keyof typeof TRANSPORTS} transport */
  async add(transport, work, samples, { goal, floor, perSecond }) {
    if (transport === 'overHttp') {
      this.roundTrip ??= await floors.roundTrip(this.hosts.ours)
      goal = undefined
      floor = perSecond ? undefined : floor + this.roundTrip
    }
    this.#rows[transport].push(speedup(work, samples, { goal, floor, perSecond }))
  }

  /** Adds the row that `sample` gives for each transport. */
  async addBoth(work, terms, sample) {
    for (const [transport, run] of Object.entries(TRANSPORTS)) {
      await this.add(transport, work, await sample(run), terms)
    }
  }

  print(unit = 'ms') {
    printTable(`${this.title}, in process (${unit})`, this.#rows.inProcess)
    printTable(`${this.title}, over HTTP (${unit})`, this.#rows.overHttp)
  }
}
