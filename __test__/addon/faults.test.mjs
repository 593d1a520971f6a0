import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { cli, cliJson } from '../support/cli.mjs'
import { writeAnswers } from '../support/log-files.mjs'
import { otherProgram, processForTest, runSql } from '../support/processes.mjs'
import { scratchHome } from '../support/scratch.mjs'

const NOBODY = 65_534
const PAGE_BYTES = 4096
const isUnix = process.platform !== 'win32'

/** A launcher under which `folder` is a disk of 1 MiB, for that process alone. */
const smallDiskAt = (folder) => [
  'unshare',
  '--map-root-user',
  '--mount',
  'sh',
  '-c',
  'mount -t tmpfs -o size=1m tmpfs "$0" && exec "$@"',
  folder,
]
const [unshare, ...unshareArgs] = smallDiskAt(import.meta.dirname)
const hasSmallDisks = spawnSync(unshare, [...unshareArgs, 'true']).status === 0

function homeWithAnswers() {
  const home = scratchHome()
  const [rated, unrated] = writeAnswers(home, 'session', 2)
  const folder = dirname(home.database)
  fs.mkdirSync(folder)
  return { home, folder, rated, unrated }
}

/** A home with one rating, whose database nobody has open. */
async function homeWithRating() {
  const made = homeWithAnswers()
  const service = await processForTest(made.home)
  const item = await service.rate({ ...made.rated, note: 'Keep this.' })
  await service.close()
  return { ...made, item }
}

async function expectFault(call, code, ...mentions) {
  const fault = await call.then(
    (value) => ({ value }),
    (error) => error,
  )
  expect(fault).toMatchObject({ code })
  for (const mention of mentions) expect(fault.message).toMatch(mention)
}

/** The earlier rating is there, and another can be added. */
async function expectToWork(service, { item, unrated }) {
  const added = await service.rate(unrated)
  expect(await service.items(unrated.sessionId)).toEqual([item, added])
}

describe('a file that we cannot use is named, left as it is, and used again once it is put right:', () => {
  const overwrite = (path, change) => fs.writeFileSync(path, change(fs.readFileSync(path)))
  const corrupt = ['database-corrupt', /move it aside.*restore/i]

  test.each([
    ['not a database', (path) => overwrite(path, () => 'Some text.\n'.repeat(999)), ...corrupt],
    ['cut short', (path) => fs.truncateSync(path, 2.5 * PAGE_BYTES), ...corrupt],
    ['damaged inside', (path) => overwrite(path, (bytes) => bytes.fill(0x55, PAGE_BYTES)), ...corrupt],
    [
      'from a later release',
      (path) => runSql(path, 'PRAGMA user_version = 999'),
      'database-too-new',
      /upgrade/i,
    ],
    [
      'another program’s',
      (path) => (fs.rmSync(path), runSql(path, 'CREATE TABLE recipes (name)')),
      'database-foreign',
      /move it aside/i,
    ],
  ])('%s', async (_, spoil, code, remedy) => {
    const made = await homeWithRating()
    const { home, folder, rated, unrated, item } = made
    const sound = fs.readFileSync(home.database)
    await spoil(home.database)
    const spoiled = fs.readFileSync(home.database)
    const service = await processForTest(home)

    await expectFault(service.items('session'), code, home.database, remedy)
    await expectFault(service.rate(unrated), code, home.database, remedy)
    await expectFault(service.call('delete', { ...rated, ifVersion: item.version }), code, home.database)
    expect(await cli(home, ['prune', '--yes'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(home.database),
    })
    expect(fs.readFileSync(home.database).equals(spoiled)).toBe(true)
    expect(fs.readdirSync(folder)).toEqual(['feedback.sqlite3'])

    fs.writeFileSync(home.database, sound)
    await expectToWork(service, made)
  })
})

test('a database that a later release upgrades while we have it open is no longer read or written', async () => {
  const made = await homeWithRating()
  const { home, unrated } = made
  const service = await processForTest(home)
  await service.items('session')

  const [[format]] = await runSql(home.database, 'PRAGMA user_version')
  await runSql(home.database, 'PRAGMA user_version = 999')

  await expectFault(service.items('session'), 'database-too-new', home.database, /upgrade/i)
  await expectFault(service.rate(unrated), 'database-too-new', home.database, /upgrade/i)
  await runSql(home.database, `PRAGMA user_version = ${format}`)
  await expectToWork(service, made)
})

test.runIf(hasSmallDisks)(
  'a full disk refuses the write, keeps the ratings, and works once there is room',
  async () => {
    const { home, folder, rated, unrated } = homeWithAnswers()
    const service = await processForTest(home, { launcher: smallDiskAt(folder) })
    const ballast = join('/proc', String(service.pid), 'root', folder, 'ballast')
    const fillDisk = () => expect(() => fs.writeFileSync(ballast, Buffer.alloc(2 << 20))).toThrow(/ENOSPC/)
    const full = [expect.stringMatching(/^database-(full|io)$/), home.database, /free.* space/i]

    fillDisk()
    await expectFault(service.rate(rated), ...full)
    fs.rmSync(ballast)
    const item = await service.rate(rated)

    fillDisk()
    await expectFault(service.rate({ ...unrated, note: 'Long. '.repeat(9999) }), ...full)
    expect(await service.items('session')).toEqual([item])

    fs.rmSync(ballast)
    await expectToWork(service, { item, unrated })
  },
)

describe.runIf(isUnix)('without permission to write', () => {
  /** Permissions do not bind root, so under root the service runs as an ordinary user who owns the files. */
  function ordinaryService({ home, folder }) {
    if (process.getuid() !== 0) return processForTest(home)
    const files = fs.readdirSync(folder).map((name) => join(folder, name))
    for (const path of [home.scratch, folder, ...files]) fs.chownSync(path, NOBODY, NOBODY)
    return processForTest(home, { user: NOBODY })
  }

  function makeReadOnly(path) {
    const { mode } = fs.statSync(path)
    fs.chmodSync(path, mode & ~0o222)
    const restore = () => fs.chmodSync(path, mode)
    onTestFinished(restore)
    return restore
  }

  test('no database is created, until the folder is writable', async () => {
    const made = homeWithAnswers()
    const service = await ordinaryService(made)
    const restore = makeReadOnly(made.folder)

    await expectFault(service.rate(made.rated), 'database-unwritable', made.home.database, /writable/)
    expect(fs.readdirSync(made.folder)).toEqual([])

    restore()
    await expectToWork(service, { ...made, item: await service.rate(made.rated) })
  })

  test.each([
    ['folder', ({ folder }) => folder],
    ['file', ({ home }) => home.database],
  ])(
    'to the %s, ratings are read, a put is refused and nothing changes, until it is writable',
    async (_, pathOf) => {
      const made = await homeWithRating()
      const { database } = made.home
      const before = fs.readFileSync(database)
      const service = await ordinaryService(made)
      const restore = makeReadOnly(pathOf(made))
      const counted = { groups: [{ total: 1, median: { steps: 1 } }] }

      expect(await service.call('query', { method: 'stats', by: 'tool' })).toMatchObject(counted)
      await expectFault(service.rate(made.unrated), 'database-unwritable', database, /writable/)
      expect(await service.call('query', { method: 'stats', by: 'tool' })).toMatchObject(counted)
      expect(fs.readdirSync(made.folder)).toEqual(['feedback.sqlite3'])
      expect(fs.readFileSync(database).equals(before)).toBe(true)

      restore()
      await expectToWork(service, made)
    },
  )
})

test('another program’s lock is waited for, then named; ratings are listed meanwhile', async () => {
  const made = await homeWithRating()
  const { home, unrated, item } = made
  const service = await processForTest(home)
  const program = otherProgram(home.database)
  await program.run('BEGIN IMMEDIATE')

  const refused = expectFault(service.rate(unrated), 'database-locked', home.database, /close the program/i)
  expect(await cliJson(home, ['list'])).toMatchObject([item])
  expect(await cliJson(home, ['stats'])).toMatchObject([{ median: { steps: 1 } }])
  await refused

  const waiting = expectToWork(service, made)
  expect(await cliJson(home, ['list'])).toMatchObject([item])
  await program.run('ROLLBACK')
  await waiting
})

// Windows does not let an open database be moved.
describe.runIf(isUnix)('a database that is moved away while open', () => {
  async function openAndRated() {
    const made = homeWithAnswers()
    const service = await processForTest(made.home)
    return { ...made, service, item: await service.rate(made.rated), aside: join(made.home.scratch, 'aside') }
  }
  const listAside = (home, aside) => cliJson(home, ['list', '--database', join(aside, 'feedback.sqlite3')])

  test('keeps its ratings, and later ones go to a new database in its place', async () => {
    const { home, folder, service, item, unrated, aside } = await openAndRated()

    fs.renameSync(folder, aside)
    const later = await service.rate(unrated)

    expect(await service.items('session')).toEqual([later])
    await service.close()
    expect(await cliJson(home, ['list'])).toMatchObject([later])
    expect(await listAside(home, aside)).toMatchObject([item])
  })

  test('keeps its ratings even if its -wal file was left behind', async () => {
    const { home, service, item, unrated, aside } = await openAndRated()

    fs.mkdirSync(aside)
    fs.renameSync(home.database, join(aside, 'feedback.sqlite3'))
    const later = await service.rate(unrated)

    await service.close()
    expect(await cliJson(home, ['list'])).toMatchObject([later])
    expect(await listAside(home, aside)).toMatchObject([item])
  })

  test('can be replaced by a backup, as the remedy for corruption says, with no restart', async () => {
    const { home, folder, service, aside, ...rest } = await openAndRated()
    await cliJson(home, ['backup', 'backup.sqlite3'])

    fs.mkdirSync(aside)
    for (const name of fs.readdirSync(folder)) fs.renameSync(join(folder, name), join(aside, name))
    await cliJson(home, ['restore', 'backup.sqlite3'])

    await expectToWork(service, rest)
    await service.kill()
    expect(await cliJson(home, ['check'])).toMatchObject([{ ratings: 2, damage: [] }])
  })
})
