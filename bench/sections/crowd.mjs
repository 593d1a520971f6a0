/** Stock against ours with many callers at once. */
import { Comparison } from '../comparison.mjs'
import { openSessions, seededLog } from '../fixtures/logs.mjs'
import * as floors from '../floors.mjs'
import { withStockAndOurs } from '../hosts.mjs'
import { forEachOf, interleave, median } from '../sampling.mjs'

export const CALLERS = 64

export async function crowd({ generation, size }) {
  const log = await seededLog(generation, 10)
  await withStockAndOurs(generation, async (hosts) => {
    const table = new Comparison(`${CALLERS} callers on ${CALLERS} sessions`, hosts)
    const floor = (CALLERS / median(await floors.commits(100, CALLERS))) * 1000

    for (const state of ['cold', 'live']) {
      const sessions = await forEachOf(hosts, (host) => openSessions(host, log, state, CALLERS))
      await table.addBoth(state, { goal: 20, floor, perSecond: true }, (run) =>
        interleave(size(3, 1), hosts, (host, _round, side) =>
          run(host, 'crowd', { sessionIds: sessions[side], messageId: log.messageIds.at(-1), forMs: 500 }),
        ),
      )
    }
    table.print('puts a second')
  })
}
