import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { unwrap } from '../../rig/remote.mjs'
import { cli, cliJson } from '../support/cli.mjs'
import { writeAnswers } from '../support/log-files.mjs'
import { processForTest, runSql } from '../support/processes.mjs'
import { scratchHome } from '../support/scratch.mjs'
import { stockItem, writeSidecar } from '../support/stock.mjs'

const exported = async (home) => (await cli(home, ['export', '--format', 'jsonl'])).stdout
const failure = (exitCode, mention) => ({ exitCode, stdout: '', stderr: expect.stringMatching(mention) })

/** A home in which the first answer of each session is rated, in the order given. */
async function homeWithSessions(...ids) {
  const home = scratchHome()
  for (const id of ids) writeAnswers(home, id, 1)
  writeSidecar(
    home,
    ids.map((id) => ({ id, items: [stockItem('answer-1')] })),
  )
  await cliJson(home, ['import'])
  return { home, logOf: (id) => join(home.sessions, '--project--', id, 'session.v4.jsonl') }
}

describe('backup', () => {
  test('holds one moment of a database that is being written, in one private file', async () => {
    const home = scratchHome()
    const [leader, follower] = writeAnswers(home, 'session', 2)
    const service = await processForTest(home)
    const versions = new Map()
    const state = { count: 0, writing: true }
    const advance = async () => {
      const note = `${state.count + 1}`.padEnd(9000)
      for (const target of [leader, follower]) {
        const item = await service.rate({ ...target, note, ifVersion: versions.get(target) ?? null })
        versions.set(target, item.version)
      }
      state.count++
    }
    await advance()
    const writes = (async () => {
      while (state.writing) await advance()
    })()

    const before = state.count
    const summary = await cliJson(home, ['backup', 'copy']).finally(() => (state.writing = false))
    await writes

    expect(summary).toEqual([{ file: 'copy', ratings: 2 }])
    expect(fs.readdirSync(home.scratch).toSorted()).toEqual(['copy', 'home'])
    const othersMay = process.platform === 'win32' ? 0 : fs.statSync(join(home.scratch, 'copy')).mode & 0o077
    expect(othersMay).toBe(0)
    expect(await cliJson(home, ['check', '--database', 'copy'])).toMatchObject([{ damage: [] }])
    const [behind, ahead] = (await cliJson(home, ['list', '--database', 'copy'])).map(({ note }) =>
      Number(note),
    )
    expect(behind).toBeGreaterThanOrEqual(before)
    expect([behind, behind + 1]).toContain(ahead)
  })

  test('never replaces a file', async () => {
    const { home } = await homeWithSessions('session')
    const file = join(home.scratch, 'precious')
    fs.writeFileSync(file, 'Mine.')

    expect(await cli(home, ['backup', file])).toMatchObject(failure(2, /precious already exists/))
    expect(fs.readFileSync(file, 'utf8')).toBe('Mine.')
  })
})

describe('restore', () => {
  test('into an empty home brings back every rating and revision, and no deleted one returns after it', async () => {
    const { home } = await homeWithSessions('kept', 'deleted')
    const service = await processForTest(home)
    const [{ messageId, version }] = await service.items('kept')
    await service.rate({ sessionId: 'kept', messageId, note: 'Edited.', ifVersion: version })
    await cliJson(home, ['delete', '2'])
    await service.close()
    const before = await exported(home)
    await cliJson(home, ['backup', 'copy'])
    fs.rmSync(dirname(home.database), { recursive: true })

    expect(await cliJson(home, ['restore', 'copy'])).toMatchObject([{ added: 1, skipped: 0 }])
    expect(await cliJson(home, ['import'])).toMatchObject([{ added: 0, updated: 0 }])
    expect(await exported(home)).toBe(before)
  })

  test('undoes a later delete and keeps later edits, under a running host', async () => {
    const home = scratchHome()
    const targets = writeAnswers(home, 'session', 3)
    const service = await processForTest(home)
    const [deleted, old] = [await service.rate(targets[0]), await service.rate(targets[1])]
    await cliJson(home, ['backup', 'copy'])
    unwrap(await service.call('delete', { ...targets[0], ifVersion: deleted.version }))
    const edited = await service.rate({ ...targets[1], note: 'Later.', ifVersion: old.version })
    const added = await service.rate(targets[2])

    expect(await cliJson(home, ['restore', 'copy'])).toMatchObject([{ added: 1, updated: 0, unchanged: 1 }])
    expect(await service.items('session')).toEqual([edited, added, deleted])
    expect(await cliJson(home, ['restore', 'copy'])).toMatchObject([{ added: 0, updated: 0, unchanged: 2 }])
  })

  test.each([
    ['text', (file) => fs.writeFileSync(file, 'Some text.\n'.repeat(99))],
    ['an empty file', (file) => fs.writeFileSync(file, '')],
    ['a backup that was cut short', (file) => fs.truncateSync(file, 10_000)],
    ['a backup from a later release', (file) => runSql(file, 'PRAGMA user_version = 999')],
    ['another program’s database', (file) => runSql(file, 'PRAGMA application_id = 7')],
  ])('refuses %s by name, and changes nothing', async (_, spoil) => {
    const { home } = await homeWithSessions('session')
    await cliJson(home, ['backup', 'copy'])
    await cliJson(home, ['delete', '1'])
    await spoil(join(home.scratch, 'copy'))

    expect(await cli(home, ['restore', 'copy'])).toMatchObject(failure(2, /cannot restore from .*copy/))
    expect(await exported(home)).toBe('')
  })
})

describe('check and prune', () => {
  const SESSIONS = ['sound', 'removed', 'reused', 'rewound', 'garbled', 'torn', 'newer']

  async function homeWithLosses() {
    const { home, logOf } = await homeWithSessions(...SESSIONS)
    const answerAt = (id) => fs.readFileSync(logOf(id)).indexOf('{"type":"assistant/message"')
    fs.rmSync(dirname(logOf('removed')), { recursive: true })
    writeAnswers(home, 'reused', 1, { createdAt: 2 })
    fs.truncateSync(logOf('rewound'), answerAt('rewound'))
    fs.writeFileSync(logOf('garbled'), 'Not a log.\n')
    fs.truncateSync(logOf('torn'), answerAt('torn') + 10)
    fs.writeFileSync(logOf('newer').replace('v4', 'v9'), '')
    return home
  }

  const sessionsIn = (lines) => lines.map(({ sessionId }) => sessionId).toSorted()

  test('check passes a sound home', async () => {
    const { home } = await homeWithSessions('session')

    expect(await cliJson(home, ['check'])).toEqual([{ ratings: 1, damage: [], orphans: [], unreadable: [] }])
  })

  test('check tells what is gone from what cannot be read, and exits with 3', async () => {
    const [{ orphans, unreadable }] = await cliJson(await homeWithLosses(), ['check'], { exitCode: 3 })

    expect(orphans).toMatchObject([
      { sessionId: 'removed', reason: 'log-missing' },
      { sessionId: 'reused', reason: 'log-missing' },
      { sessionId: 'rewound', reason: 'message-missing' },
    ])
    expect(sessionsIn(unreadable)).toEqual(['garbled', 'newer', 'torn'])
  })

  test('check finds damage that no ordinary call would meet, and exits with 1', async () => {
    const { home } = await homeWithSessions('session')
    await runSql(home.database, 'DELETE FROM revisions')

    expect(await cli(home, ['check'])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/damaged.*restore a backup.*rating 1/s),
    })
  })

  test('prune erases only with --yes, and never for a log that cannot be read', async () => {
    const home = await homeWithLosses()

    expect((await cli(home, ['prune'])).stdout).toMatch(/session removed has no log.*--yes/s)
    expect(await cliJson(home, ['list'])).toHaveLength(SESSIONS.length)

    expect(await cliJson(home, ['prune', '--yes'])).toMatchObject([{ erased: 3 }])
    expect(sessionsIn(await cliJson(home, ['list']))).toEqual(['garbled', 'newer', 'sound', 'torn'])
  })

  test.each([
    ['missing', () => {}],
    ['empty', (path) => fs.mkdirSync(path)],
    ['not a folder', (path) => fs.writeFileSync(path, '')],
  ])('prune does not take a sessions folder that is %s for deletion', async (_, replace) => {
    const { home } = await homeWithSessions('session')
    fs.rmSync(home.sessions, { recursive: true })
    replace(home.sessions)

    expect(await cli(home, ['prune', '--yes'])).toMatchObject(failure(1, /sessions/))
    expect(await cliJson(home, ['list'])).toHaveLength(1)
  })

  describe('prune refuses, until it is told which sessions are meant, when', () => {
    test('a workspace has no folder', async () => {
      const { home } = await homeWithSessions('one', 'two')
      writeSidecar(home, [{ id: 'away', cwd: '/unmounted', items: [stockItem('answer-1')] }])
      await cliJson(home, ['import'])

      expect(await cli(home, ['prune', '--yes'])).toMatchObject(
        failure(1, /no folder for.*unmounted.*--workspace/),
      )
      expect((await cli(home, ['prune'])).stdout).toMatch(/--yes would refuse/)
      expect(await cliJson(home, ['prune', '--yes', '--workspace', '/unmounted'])).toMatchObject([
        { erased: 1 },
      ])
    })

    test('over half of all ratings would go', async () => {
      const { home, logOf } = await homeWithSessions('one', 'two', 'three')
      for (const id of ['one', 'two']) fs.rmSync(dirname(logOf(id)), { recursive: true })

      expect(await cli(home, ['prune', '--yes'])).toMatchObject(failure(1, /2 of all 3 ratings/))
      expect(await cliJson(home, ['prune', '--yes', '--session', 'two'])).toMatchObject([{ erased: 1 }])
      expect(sessionsIn(await cliJson(home, ['list']))).toEqual(['one', 'three'])
    })
  })

  test('prune refuses another home’s database, even if most sessions are in both', async () => {
    const [{ home }, other] = [await homeWithSessions('a', 'b'), await homeWithSessions('a', 'b', 'c')]

    expect(await cli(home, ['prune', '--yes', '--database', other.home.database])).toMatchObject(
      failure(1, /another home. Use --home/),
    )
  })

  test('prune keeps a rating whose answer is only in an older generation of the log', async () => {
    const { home } = await homeWithSessions('sound', 'migrated')
    writeAnswers(home, 'migrated', 1, { format: 0 })
    writeAnswers(home, 'migrated', 0)

    expect(await cliJson(home, ['prune', '--yes'])).toMatchObject([
      { erased: 0, unreadable: [{ detail: expect.stringMatching(/older generation/) }] },
    ])
  })

  test('prune keeps a rating whose log is there under a name that it does not know', async () => {
    const { home, logOf } = await homeWithSessions('sound', 'converted')
    fs.renameSync(logOf('converted'), logOf('converted').replace('v4.jsonl', 'v9.cbor'))

    expect(await cliJson(home, ['prune', '--yes'])).toMatchObject([{ erased: 0 }])
  })
})

describe('the home is found', () => {
  const hasRatings = async (home, args, env) => (await cliJson(home, ['list', ...args], { env })).length > 0

  test('by --home, else DSH_HOME, else ~/.dsh', async () => {
    const { home } = await homeWithSessions('session')
    fs.mkdirSync(join(home.scratch, '.dsh'))

    expect(await hasRatings(home, ['--home', 'home'], { DSH_HOME: '.dsh' })).toBe(true)
    expect(await hasRatings(home, [], { DSH_HOME: '~/home' })).toBe(true)
    fs.renameSync(dirname(home.database), join(home.scratch, '.dsh', 'local-feedback'))
    expect(await hasRatings(home, [], { DSH_HOME: undefined })).toBe(true)
    expect(await hasRatings(home, [], { DSH_HOME: ' ' })).toBe(true)
  })

  test('or else named, and not created', async () => {
    const home = scratchHome()

    expect(await cli(home, ['import', '--home', 'hoem'])).toMatchObject(failure(2, /no dsh home at hoem/))
    expect(fs.readdirSync(home.scratch)).toEqual(['home'])
  })
})
