/** Stock against ours where stock is at its best: a short session in a nearly empty home. */
import { Comparison } from '../comparison.mjs'
import { openSessions, seededLog } from '../fixtures/logs.mjs'
import * as floors from '../floors.mjs'
import { TRANSPORTS, withStockAndOurs } from '../hosts.mjs'
import { forEachOf, interleave, median } from '../sampling.mjs'

export async function small({ generation, size }) {
  const log = await seededLog(generation, 10)
  await withStockAndOurs(generation, async (hosts) => {
    const table = new Comparison('A session of 10 messages', hosts)
    const terms = { floor: median(await floors.commits()) }

    // Cold comes first, and each row keeps one session: on 0.1 a cold call pays for every log in the home.
    for (const state of ['cold', 'live']) {
      for (const [transport, run] of Object.entries(TRANSPORTS)) {
        const sessions = await forEachOf(hosts, (host) => openSessions(host, log, state))
        const sample = (host, _round, side) =>
          run(host, 'lifecycles', { sessionId: sessions[side][0], messageIds: log.messageIds })
        await interleave(1, hosts, sample)
        const lifecycles = await interleave(size(6, 2), hosts, sample)

        for (const call of ['create', 'edit', 'delete']) {
          const samples = await forEachOf(lifecycles, (all) => all.map((lifecycle) => lifecycle[call]))
          await table.add(transport, `${call}, ${state}`, samples, terms)
        }
      }
    }
    table.print()
  })
}
