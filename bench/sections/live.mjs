/** Stock against ours on live sessions of each length. */
import { Comparison } from '../comparison.mjs'
import { GrowingSession, PAUSE_MS } from '../fixtures/growing-session.mjs'
import { openSessions, seededLog } from '../fixtures/logs.mjs'
import * as floors from '../floors.mjs'
import { inProcess, withStockAndOurs } from '../hosts.mjs'
import { count } from '../report.mjs'
import { forEachOf, interleave, median } from '../sampling.mjs'

export async function live({ generation, size }) {
  const lengths = [
    { messages: 10, rounds: size(40, 9) },
    { messages: 200, rounds: size(15, 5), afterPause: true },
    { messages: 2000, rounds: size(5, 2), goal: generation === '0.1' ? 500 : 100, stallGoal: 100 },
  ]
  await withStockAndOurs(generation, async (hosts) => {
    const table = new Comparison('Live sessions', hosts)
    const shortLog = await seededLog(generation, 10)
    const rated = await forEachOf(hosts, async (host) => {
      const [sessionId] = await openSessions(host, shortLog, 'live')
      await inProcess(host, 'edits', { sessionId, messageId: shortLog.messageIds[0], times: 20 })
      return sessionId
    })

    const listTerms = { floor: await floors.rowRead() }
    await table.addBoth('list', listTerms, (run) =>
      interleave(size(20, 5), hosts, (host, _round, side) =>
        run(host, 'lists', { sessionId: rated[side], items: 1, times: 25 }),
      ),
    )

    const floor = median(await floors.commits()) + (await floors.flush(hosts.ours, rated.ours))
    for (const { messages, rounds, goal, stallGoal, afterPause } of lengths) {
      const log = await seededLog(generation, messages)
      const sessions = await forEachOf(hosts, (host) => new GrowingSession(host, log))
      const sample = (run, workload) =>
        interleave(rounds, sessions, (session) => session.onNewAnswer(run, workload))

      const work = `put after the log grew, ${count(messages)} messages`
      await table.addBoth(work, { goal, floor }, (run) => sample(run, 'create'))
      if (afterPause) {
        const puts = await interleave(size(5, 2), sessions, (session) =>
          session.onNewAnswer(inProcess, 'create', PAUSE_MS),
        )
        await table.add('inProcess', `put after a pause, ${count(messages)} messages`, puts, { floor })
      }
      if (stallGoal) {
        const stalls = await sample(inProcess, 'stall')
        await table.add('inProcess', 'longest event-loop stall in that put', stalls, { goal: stallGoal })
      }
      await forEachOf(sessions, (session) => session.unload())
    }
    table.print()
  })
}
