/** Ours against itself: reading rated turns in long sessions and in short ones. */
import assert from 'node:assert/strict'
import { runCommand, unwrap } from '../../rig/index.mjs'
import { cloneLog, closingAnswers, likeClones, seededLog } from '../fixtures/logs.mjs'
import { withHosts } from '../hosts.mjs'
import { multiple, printTable } from '../report.mjs'
import { forEachOf, interleave, timed } from '../sampling.mjs'

const ROWS = 50
const MESSAGES = { long: 2000, short: 20 }

const remoteOf = (host) => host.remote.namespace('localFeedback')

async function textOfPage(host) {
  const { ratings } = await remoteOf(host).list({ limit: ROWS })
  const { exchanges } = await remoteOf(host).exchanges({ ids: ratings.map(({ id }) => id), maxChars: 200 })
  assert.equal(exchanges.filter(({ exchange }) => exchange.available).length, ROWS)
}

const WORK = {
  [`the text of ${ROWS} rows, by the Remote`]: textOfPage,
  [`the text of ${ROWS} rows, by the command line`]: async (host) =>
    assert.equal(
      (await runCommand(host, 'list', '--limit', String(ROWS))).stdout.split('\n').length,
      ROWS + 1,
    ),
  'show, by the Remote': async (host, id) =>
    assert.ok(unwrap(await remoteOf(host).show({ id })).exchange.available),
  'show, by the command line': async (host, id) =>
    assert.ok(JSON.parse((await runCommand(host, 'show', '--json', String(id))).stdout).exchange.available),
}

export async function turns({ generation, size }) {
  await withHosts(generation, [{}, {}], async (long, short) => {
    const hosts = { long, short }
    await forEachOf(hosts, async (host, length) => {
      const log = await seededLog(generation, MESSAGES[length])
      // The last whole turn of each session: the furthest in, and as long on both sides.
      await likeClones(host, log, await cloneLog(host, log, ROWS), () => [closingAnswers(log).at(-2)])
    })
    const compare = async (name, work, rounds, goal) => {
      const sample = async (host, round) => (await timed(() => work(host, 1 + (round % ROWS)))).ms
      const samples = await interleave(rounds, hosts, sample)
      return multiple(name, samples.long, samples.short, goal)
    }

    const first = await compare('the first page after an upgrade', textOfPage, 1)
    const rows = await forEachOf(WORK, (work, name) => compare(name, work, size(21, 5), 1.5))
    printTable(`In sessions of 2,000 messages, against 20, dsh ${generation} (ms)`, [
      ...Object.values(rows),
      first,
    ])
  })
}
