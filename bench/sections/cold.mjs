/** Stock against ours listing a session that is on disk only, among many. */
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { Comparison } from '../comparison.mjs'
import { cloneLog, seededLog } from '../fixtures/logs.mjs'
import * as floors from '../floors.mjs'
import { inProcess, withStockAndOurs } from '../hosts.mjs'
import { count } from '../report.mjs'
import { forEachOf, interleave } from '../sampling.mjs'

export async function cold({ generation, size }) {
  const log = await seededLog(generation, 10)
  const sessionCount = size(1000, 200)
  // Stock on 0.1 opens every log for each call.
  const [rounds, times] = generation === '0.1' ? [size(5, 2), 1] : [size(15, 5), 10]
  const layouts = [
    { workspaces: 1, goal: generation === '0.1' ? 100 : 2 },
    { workspaces: 50, goal: generation === '0.1' ? 100 : 10 },
  ]

  await withStockAndOurs(generation, async (hosts) => {
    const table = new Comparison(`Cold list among ${count(sessionCount)} sessions`, hosts)
    const floor = await floors.rowRead()

    for (const { workspaces, goal } of layouts) {
      const homes = await forEachOf(hosts, async (host) => {
        await rm(host.home.sessions, { recursive: true, force: true })
        const [rated, unrated, ...unopened] = await cloneLog(host, log, sessionCount, (index) => ({
          cwd: join(host.home.workspace, `project-${index % workspaces}`),
        }))
        await inProcess(host, 'create', { sessionId: rated.sessionId, messageId: log.messageIds[0] })
        await inProcess(host, 'lists', { sessionId: unrated.sessionId, items: 0 })
        return { host, rated, unrated, unopened }
      })
      const requests = {
        rated: ({ rated }) => ({ sessionId: rated.sessionId, items: 1, times }),
        'not rated': ({ unrated }) => ({ sessionId: unrated.sessionId, items: 0, times }),
        'never opened before': ({ unopened }) => ({ sessionId: unopened.pop().sessionId, items: 0 }),
      }
      for (const [kind, request] of Object.entries(requests)) {
        const work = workspaces > 1 ? `${kind}, ${workspaces} workspaces` : kind
        await table.addBoth(work, { goal, floor }, (run) =>
          interleave(rounds, homes, (home) => run(home.host, 'lists', request(home))),
        )
      }
    }
    table.print()
  })
}
