/** The resident memory that the plugin adds to a host. */
import { setTimeout as delay } from 'node:timers/promises'
import { openSessions, seededLog } from '../fixtures/logs.mjs'
import { inProcess, withStockAndOurs } from '../hosts.mjs'
import { count, overhead, printTable } from '../report.mjs'
import { forEachOf, repeat } from '../sampling.mjs'

const GOAL_MB = 40

/** After full collections, with pauses in which V8 gives the freed pages back. */
async function residentMegabytes(host) {
  const readings = await repeat(3, async () => {
    await host.run(async (_ctx, _argument, { load }) => {
      const { setFlagsFromString } = await load('node:v8')
      const { runInNewContext } = await load('node:vm')
      setFlagsFromString('--expose-gc')
      runInNewContext('gc')({ type: 'major', execution: 'sync', flavor: 'last-resort' })
    })
    await delay(200)
    return host.run(() => process.memoryUsage.rss() / 1e6)
  })
  return readings.slice(-1)
}

export async function memory({ generation, size }) {
  const log = await seededLog(generation, 10)
  const sessionCount = size(5000, 500)

  await withStockAndOurs(generation, async (hosts) => {
    const sessions = await forEachOf(hosts, (host) => openSessions(host, log, 'cold', sessionCount))
    const idle = await forEachOf(hosts, residentMegabytes)
    // Stock stays idle: on 0.1 the same calls would take hours.
    await inProcess(hosts.ours, 'touch', { sessionIds: sessions.ours, messageId: log.messageIds.at(-1) })
    const touched = await forEachOf(hosts, residentMegabytes)

    const after = `after a list and a put on each of ${count(sessionCount)} sessions`
    printTable(`Memory, dsh ${generation} (MB)`, [
      overhead('idle, against an idle stock host', idle, GOAL_MB, 'MB'),
      overhead(`${after}, against an idle stock host`, touched, GOAL_MB, 'MB'),
    ])
  })
}
