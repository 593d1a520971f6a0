/** Stock against ours in a new process: starting it, and its first put. */
import { rm } from 'node:fs/promises'
import { setTimeout as delay } from 'node:timers/promises'
import { execaNode } from 'execa'
import { Comparison } from '../comparison.mjs'
import { cloneLog, seededLog } from '../fixtures/logs.mjs'
import * as floors from '../floors.mjs'
import { inProcess, TRANSPORTS, withStockAndOurs } from '../hosts.mjs'
import { overhead, printTable } from '../report.mjs'
import { forEachOf, interleave, median, repeat, timed } from '../sampling.mjs'

/** A host goes on working for a moment after it prints its address. */
const AFTER_BOOT_MS = 300

/** The log appears just before the call, so the background import cannot have read it. */
async function bootAndPut(host, run, log, messageId) {
  await host.stop()
  await rm(host.home.sessions, { recursive: true, force: true })
  const boot = await timed(() => host.boot())
  await delay(AFTER_BOOT_MS)
  const [{ sessionId }] = await cloneLog(host, log)
  return { boot: boot.ms, put: await run(host, 'create', { sessionId, messageId }) }
}

/** Boots differ by more than the plugin adds, so its part is also timed in a bare Node. */
function loadTimes(rounds, { installedPackage, database }) {
  const script = new URL('../load-package.mjs', import.meta.url)
  return interleave(rounds, { stock: [], ours: [installedPackage, database] }, async (args) => {
    return (await timed(() => execaNode(script, args))).ms
  })
}

export async function start({ generation, size }) {
  const log = await seededLog(generation, 2000)
  const rounds = size(3, 2)
  const last = log.messageIds.length - 1
  const spreadOverLog = (round) => log.messageIds[Math.round((round / (rounds - 1)) * last)]

  await withStockAndOurs(generation, async (hosts) => {
    // The database exists already, as on every start but the first.
    const shortLog = await seededLog(generation, 10)
    const [{ sessionId }] = await cloneLog(hosts.ours, shortLog)
    await inProcess(hosts.ours, 'create', { sessionId, messageId: shortLog.messageIds[0] })

    const table = new Comparison('A new process', hosts)
    const floor = median(await repeat(5, () => floors.decode([log.path])))
    const terms = { goal: generation === '0.1' ? 20 : 4, floor }
    const boots = { stock: [], ours: [] }
    for (const [transport, run] of Object.entries(TRANSPORTS)) {
      const runs = await interleave(rounds, hosts, async (host, round, side) => {
        const { boot, put } = await bootAndPut(host, run, log, spreadOverLog(round))
        boots[side].push(boot)
        return put
      })
      await table.add(transport, 'first put, on a cold log of 2,000 messages', runs, terms)
    }
    table.print()

    await forEachOf(hosts, (host) => host.stop())
    const loads = await loadTimes(size(15, 5), hosts.ours.home)
    printTable(`Start-up, dsh ${generation} (ms)`, [
      overhead('the host, until it prints its address', boots, 50, 'ms'),
      overhead('a bare Node that loads the package and makes a service', loads, 50, 'ms'),
    ])
  })
}
