import { once } from 'node:events'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { Random } from '../../rig/random.mjs'
import { unwrap } from '../../rig/remote.mjs'
import { cli, cliJson } from '../support/cli.mjs'
import { writeAnswers, writeLog } from '../support/log-files.mjs'
import { otherProgram, processForTest } from '../support/processes.mjs'
import { scratchHome } from '../support/scratch.mjs'
import { stockItem, stockPut, writeSidecar } from '../support/stock.mjs'

const SECRET = 'hunter2 '
const PATIENTLY = { timeout: 5000 }

function filesHolding(home, text) {
  const folder = dirname(home.database)
  return readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes(text))
}

/**
 * A running service with a rating whose three notes hold the secret, from a few bytes to several pages.
 * Others are written in between, so that pages split and move around it.
 */
async function ratedInSecret(options) {
  const home = scratchHome()
  const target = { sessionId: 'private', messageId: 'answer' }
  const log = writeLog(home, { id: target.sessionId, turns: [target] })
  const neighbours = writeAnswers(home, 'public', 30)
  const service = await processForTest(home, options)

  let item
  for (const repeats of [1, 3000, 40]) {
    item = await service.rate({ ...target, note: SECRET.repeat(repeats), ifVersion: item?.version ?? null })
    await Promise.all(
      neighbours.splice(0, 10).map((other) => service.rate({ ...other, note: 'Stays. '.repeat(3000) })),
    )
  }
  expect(filesHolding(home, SECRET)).not.toEqual([])
  // Ids count from one, and this rating was the first.
  return { home, service, log, id: 1, request: { ...target, ifVersion: item.version } }
}

const ERASERS = {
  'the stock delete call': async ({ service, request }) => unwrap(await service.call('delete', request)),
  'a delete by id': async ({ service, id }) => unwrap(await service.call('deleteById', { id })),
  'the delete command': ({ home, id }) => cliJson(home, ['delete', String(id)]),
  'prune --yes': ({ home, log }) => (
    rmSync(dirname(log), { recursive: true }),
    cliJson(home, ['prune', '--yes'])
  ),
}

describe.each(['wal', 'delete'])('with journal mode %s and a host running', (journalMode) => {
  test.each(Object.keys(ERASERS))('%s leaves no note or earlier revision in any file', async (eraser) => {
    const rated = await ratedInSecret({ journalMode })

    await ERASERS[eraser](rated)

    expect(filesHolding(rated.home, SECRET)).toEqual([])
    expect(await rated.service.items('public')).toHaveLength(30)
  })
})

describe('a note that a long reader can still see is erased when that reader ends:', () => {
  /** An export whose output nobody takes, so that it holds its snapshot. */
  async function stalledExport(home) {
    const running = cli(home, ['export', '--format', 'jsonl'], { buffer: false })
    onTestFinished(() => void running.kill('SIGKILL'))
    await once(running.stdout, 'readable')
    return { running }
  }

  const READERS = {
    async 'an export'(home) {
      const { running } = await stalledExport(home)
      return () => (running.stdout.resume(), running)
    },
    async 'an export that is interrupted'(home) {
      const { running } = await stalledExport(home)
      return () => (running.kill('SIGINT'), running.stdout.resume(), running)
    },
    async 'another program'(home) {
      const program = otherProgram(home.database)
      await program.run('BEGIN', 'SELECT count(*) FROM ratings')
      return program.close
    },
  }

  describe.each(Object.keys(READERS))('%s,', (reader) => {
    test.each(['the stock delete call', 'the delete command'])('after %s', async (eraser) => {
      const rated = await ratedInSecret()
      const endReader = await READERS[reader](rated.home)

      await ERASERS[eraser](rated)
      expect(await rated.service.items('private')).toEqual([])
      expect(filesHolding(rated.home, SECRET)).not.toEqual([])
      await endReader()

      await expect.poll(() => filesHolding(rated.home, SECRET), PATIENTLY).toEqual([])
    })
  })
})

test('a backup made after a delete does not hold the note', async () => {
  const rated = await ratedInSecret()
  await ERASERS['the stock delete call'](rated)

  await cliJson(rated.home, ['backup', 'backup.sqlite3'])

  const backup = readFileSync(join(rated.home.scratch, 'backup.sqlite3'))
  expect([backup.includes('Stays.'), backup.includes(SECRET)]).toEqual([true, false])
})

test('importing again does not write an erased note back, even as history', async () => {
  const home = scratchHome()
  const item = stockItem('answer-1', { note: SECRET })
  const logged = { ...stockItem('answer-1', { note: `${SECRET}again` }), updatedAt: 2000 }
  const events = [stockPut('session', logged)]
  const [target] = writeAnswers(home, 'session', 1, { events })
  writeSidecar(home, [{ id: 'session', items: [item] }])
  const service = await processForTest(home)
  expect(await service.items('session')).toEqual([logged])

  unwrap(await service.call('delete', { ...target, ifVersion: logged.version }))
  await service.rate({ ...target, note: 'Something else.' })
  await cliJson(home, ['import'])

  expect(filesHolding(home, SECRET)).toEqual([])
})

test('after many edits and deletes, the files hold exactly the notes of the ratings that remain', async () => {
  const [home, random] = [scratchHome(), new Random('churn')]
  const targets = writeAnswers(home, 'session', 40)
  const service = await processForTest(home)
  const [standing, erased] = [new Map(), []]

  for (let step = 0; step < 400; step++) {
    const target = random.pick(targets)
    const { version = null, words = [] } = standing.get(target) ?? {}
    if (version && random.chance(25)) {
      unwrap(await service.call('delete', { ...target, ifVersion: version }))
      standing.delete(target)
      erased.push(...words)
    } else {
      const word = `<${step}>`.padEnd(12, '~')
      const item = await service.rate({
        ...target,
        note: word.repeat(random.pick([2, 30, 700])),
        ifVersion: version,
      })
      standing.set(target, { version: item.version, words: [...words, word] })
    }
  }

  const kept = [...standing.values()].flatMap(({ words }) => words)
  expect([...erased, ...kept].filter((word) => filesHolding(home, word).length > 0)).toEqual(kept)
  expect(erased.length).toBeGreaterThan(100)
})
