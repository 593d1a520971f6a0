/** Searching the rated turns from a new process, against decoding all the logs into grep. */
import assert from 'node:assert/strict'
import { execa } from 'execa'
import { readLogFile, runCommand, zstd } from '../../rig/index.mjs'
import { cloneLog, closingAnswers, LAST_QUESTION, likeClones, seededLog } from '../fixtures/logs.mjs'
import { withHosts } from '../hosts.mjs'
import { count, figure, multiple, printTable } from '../report.mjs'
import { interleave, timed } from '../sampling.mjs'

const NOWHERE = 'xylophone'
const ONE_IN = 10

/** In the C locale, where grep is at its quickest. */
async function grep(paths) {
  const script = `"$0" -dc "$@" | grep -ciF ${NOWHERE}`
  const options = { env: { LC_ALL: 'C' }, reject: false }
  const { stdout, stderr } = await execa('sh', ['-c', script, await zstd(), ...paths], options)
  assert.deepEqual([stdout, stderr], ['0', ''])
}

/** How many ratings mention the word. A remark would mean that some were not searched. */
async function search(host, word) {
  const { stdout, stderr } = await runCommand(host, 'list', '--json', '--limit', '1000', '--mentions', word)
  assert.equal(stderr, '')
  return stdout.split('\n').filter(Boolean).length
}

export async function mentions({ generation, size }) {
  const log = await seededLog(generation, 200)
  const logBytes = Buffer.byteLength((await readLogFile(log.path, true)).text)
  const sessions = Math.ceil(size(1e9, 1e8) / logBytes)
  const answers = closingAnswers(log)
  const rated = (session) => answers.filter((_, turn) => (turn + session) % ONE_IN === 0)

  await withHosts(generation, [{}], async (host) => {
    const clones = await cloneLog(host, log, sessions)
    await host.stop()
    const ratings = await likeClones(host, log, clones, rated)

    const searchInVain = async () => assert.equal(await search(host, NOWHERE), 0)
    const first = await timed(searchInVain)
    const samples = await interleave(
      size(7, 2),
      { ours: searchInVain, piped: () => grep(clones.map(({ path }) => path)) },
      async (work) => (await timed(work)).ms,
    )
    const withLastTurn = clones.filter((_, session) => rated(session).includes(answers.at(-1)))
    assert.equal(await search(host, LAST_QUESTION), withLastTurn.length)

    const amount = `${count(ratings)} rated turns in ${figure((sessions * logBytes) / 1e9)} GB of log`
    printTable(`--mentions over ${amount}, against zstd -dc | grep -ciF, dsh ${generation} (ms)`, [
      multiple('a word that is nowhere', samples.ours, samples.piped, 1 / 5),
      multiple('the first search after an upgrade', [first.ms], samples.piped),
    ])
  })
}
