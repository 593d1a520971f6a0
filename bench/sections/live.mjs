/** Stock against ours on live sessions of each length. */
import { setTimeout as delay } from 'node:timers/promises'
import { growSession, unloadSession } from '../../scripts/harness/index.mjs'
import { Comparison } from '../comparison.mjs'
import { openSessions, seededLog } from '../fixtures/logs.mjs'
import * as floors from '../floors.mjs'
import { inProcess, withStockAndOurs } from '../hosts.mjs'
import { count } from '../report.mjs'
import { forEachOf, interleave, median } from '../sampling.mjs'

/** Lets the host finish its own work on a turn, as it has by the time that someone clicks. */
const AFTER_TURN_MS = 10

/** A live session with one rating, which is replaced before it has grown by more than a tenth. */
class GrowingSession {
  #room = 0

  constructor(host, log) {
    Object.assign(this, { host, log })
  }

  async #renew() {
    await this.unload()
    const [sessionId] = await openSessions(this.host, this.log, 'live')
    await inProcess(this.host, 'create', { sessionId, messageId: this.log.messageIds[0] })
    this.sessionId = sessionId
    this.#room = this.log.messageIds.length / 10
  }

  /** Runs a workload on an answer that was appended just now. */
  async onNewAnswer(run, workload) {
    if (this.#room < 1) await this.#renew()
    this.#room--
    const { sessionId, messageIds } = await growSession(this.host, this.sessionId)
    await delay(AFTER_TURN_MS)
    return run(this.host, workload, { sessionId, messageId: messageIds[0] })
  }

  async unload() {
    if (this.sessionId) await unloadSession(this.host, this.sessionId)
  }
}

export async function live({ generation, size }) {
  const lengths = [
    { messages: 10, rounds: size(40, 9), goal: 3 },
    { messages: 200, rounds: size(15, 5), goal: 15 },
    { messages: 2000, rounds: size(5, 2), goal: { 0.2: 100, 0.1: 500 }[generation], stallGoal: 100 },
  ]
  await withStockAndOurs(generation, async (hosts) => {
    const table = new Comparison('Live sessions', hosts)
    const shortLog = await seededLog(generation, 10)
    const rated = await forEachOf(hosts, async (host) => {
      const [sessionId] = await openSessions(host, shortLog, 'live')
      await inProcess(host, 'edits', { sessionId, messageId: shortLog.messageIds[0], times: 20 })
      return sessionId
    })

    const listTerms = { goal: { 0.2: 2, 0.1: 0.5 }[generation], floor: await floors.rowRead() }
    await table.addBoth('list', listTerms, (run) =>
      interleave(size(20, 5), hosts, (host, _round, side) =>
        run(host, 'lists', { sessionId: rated[side], items: 1, times: 25 }),
      ),
    )

    const floor = median(await floors.commits()) + (await floors.flush(hosts.ours, rated.ours))
    for (const { messages, rounds, goal, stallGoal } of lengths) {
      const log = await seededLog(generation, messages)
      const sessions = await forEachOf(hosts, (host) => new GrowingSession(host, log))
      const sample = (run, workload) =>
        interleave(rounds, sessions, (session) => session.onNewAnswer(run, workload))

      const work = `put after the log grew, ${count(messages)} messages`
      await table.addBoth(work, { goal, floor }, (run) => sample(run, 'create'))
      if (stallGoal) {
        const stalls = await sample(inProcess, 'stall')
        await table.add('inProcess', 'longest event-loop stall in that put', stalls, { goal: stallGoal })
      }
      await forEachOf(sessions, (session) => session.unload())
    }
    table.print()
  })
}
