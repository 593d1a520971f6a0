/** Importing what dsh 0.1's stock plugin stored, against storing each rating by itself. */
import assert from 'node:assert/strict'
import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { Home } from '../../rig/index.mjs'
import { openSessions, seededLog } from '../fixtures/logs.mjs'
import { runOnFolder, seededSidecar, storedRatings } from '../fixtures/stores.mjs'
import * as floors from '../floors.mjs'
import { inProcess, withHosts } from '../hosts.mjs'
import { count, multiple, printTable } from '../report.mjs'
import { repeat, sum, timed } from '../sampling.mjs'

export async function sidecar({ generation, size }) {
  const ratings = size(100_000, 10_000)
  const [file, log] = [await seededSidecar(ratings), await seededLog(generation, 10)]

  const byCommand = await repeat(size(3, 1), async () => {
    const home = await Home.create(generation, { stock: true })
    try {
      const { ms } = await timed(() => runOnFolder(home.path, 'import', file))
      assert.equal(await storedRatings(home.path), ratings)
      return ms
    } finally {
      await home.remove()
    }
  })

  const byFirstCall = await withHosts(generation, [{}], async (host) => {
    const [sessionId] = await openSessions(host, log, 'cold')
    await cp(file, join(host.home.path, 'storages/message_feedback.json'))
    const samples = await inProcess(host, 'lists', { sessionId, items: 0 })
    assert.equal(await storedRatings(host.home.path), ratings)
    return samples
  })

  const commits = [sum(await floors.commits(ratings))]
  printTable(`Importing a sidecar of ${count(ratings)} ratings, against as many bare commits (ms)`, [
    multiple('by the command line', byCommand, commits),
    multiple(`by the first list on dsh ${generation}`, byFirstCall, commits),
  ])
}
