// No command, and no ordinary accident, spoils a file.
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, test } from 'vitest'
import { strace } from '../../rig/tools.mjs'
import { CLI, cli, cliJson } from '../support/cli.mjs'
import { writeAnswers } from '../support/log-files.mjs'
import { processForTest } from '../support/processes.mjs'
import { scratchHome } from '../support/scratch.mjs'
import { sidecarPath, stockItem, writeSidecar } from '../support/stock.mjs'

async function homeWithRating() {
  const home = scratchHome()
  const targets = writeAnswers(home, 'session', 4)
  const item = stockItem('answer-1', { note: 'Private.' })
  writeSidecar(home, [{ id: 'session', items: [item] }])
  await cliJson(home, ['import'])
  return { home, item, targets, log: join(home.sessions, '--project--', 'session', 'session.v4.jsonl') }
}

async function expectRefusal(home, args, file, exitCode, mention) {
  const before = fs.readFileSync(file)
  expect(await cli(home, ['export', ...args, '-o', file])).toMatchObject({
    exitCode,
    stderr: expect.stringMatching(mention),
  })
  expect(fs.readFileSync(file).equals(before)).toBe(true)
}

describe('export -o', () => {
  test.each([
    ['a typo in a filter', ['--model', 'tpyo'], /no rating matches/],
    ['logs that are not mounted', ['--format', 'kto', '--sessions', 'absent'], /log-missing/],
  ])('leaves a file alone when there is no row, after %s', async (_, args, mention) => {
    const { home } = await homeWithRating()
    await cliJson(home, ['export', '-o', 'good'])

    await expectRefusal(home, args, join(home.scratch, 'good'), 1, mention)
  })

  test('replaces no database and no log, whichever home it works on', async () => {
    const [{ home, log }, other] = [await homeWithRating(), await homeWithRating()]

    await expectRefusal(home, [], home.database, 2, /the ratings database/)
    await expectRefusal(home, [], other.home.database, 2, /a database/)
    await expectRefusal(home, [], log, 2, /session logs/)
    await expectRefusal(home, [], other.log, 2, /session log/)
    for (const name of [`${home.database}-wal`, log.replace('v4', 'v5')]) {
      expect(await cli(home, ['export', '-o', name])).toMatchObject({ exitCode: 2 })
    }
  })

  test('replaces the stock plugin’s file only once all its ratings were taken in', async () => {
    const { home, item } = await homeWithRating()
    writeSidecar(home, [{ id: 'session', items: [item, stockItem('answer-2'), stockItem('answer-3')] }])
    await expectRefusal(home, ['--format', 'stock'], sidecarPath(home), 2, /2 of its ratings.*`import`/)

    await cliJson(home, ['import'])
    await cliJson(home, ['delete', '2'])
    await cliJson(home, ['export', '--format', 'stock', '-o', sidecarPath(home)])

    expect(JSON.parse(fs.readFileSync(sidecarPath(home))).tables.sessions.session.items).toHaveLength(2)
  })
})

test.each([1, 2])('commands that only read leave a named database of format %i as it is', async (format) => {
  const { home } = await homeWithRating()
  const [fixture, old] = [
    join(import.meta.dirname, `../fixtures/format-${format}.sqlite3`),
    join(home.scratch, 'old'),
  ]
  fs.copyFileSync(fixture, old)

  for (const command of [
    ['list'],
    ['show', '1'],
    ['stats'],
    ['export'],
    ['check'],
    ['prune'],
    ['backup', 'new'],
  ]) {
    const { stdout } = await cli(home, [...command, '--database', old])
    expect(stdout, command[0]).not.toBe('')
  }

  expect(fs.readFileSync(old).equals(fs.readFileSync(fixture))).toBe(true)
  expect(fs.readdirSync(home.scratch).toSorted()).toEqual(['home', 'new', 'old'])
  await cliJson(home, ['delete', '1', '--database', old])
  expect(await cliJson(home, ['list', '--database', old])).toHaveLength(4)
})

test.runIf(process.platform === 'linux')('Ctrl-C during a backup leaves no file', async () => {
  const { home } = await homeWithRating()
  const interruptAtSync = ['-f', '-o', '/dev/null', '-e', 'inject=fsync,fdatasync:signal=SIGINT']
  const backup = [CLI, 'backup', 'copy', '--home', home.path]

  const { signal } = await execa(await strace(), [...interruptAtSync, process.execPath, ...backup], {
    cwd: home.scratch,
    reject: false,
  })

  expect(signal).toBe('SIGINT')
  expect(fs.readdirSync(home.scratch)).toEqual(['home'])
})

describe.runIf(process.platform !== 'win32')('a backup that is copied over the database', () => {
  async function overwritten({ when }) {
    const { home, item, targets } = await homeWithRating()
    const service = await processForTest(home)
    await cliJson(home, ['backup', 'copy'])
    for (const target of targets.slice(2)) await service.rate({ ...target, note: 'Long. '.repeat(9999) })
    await when(home, service)
    fs.writeFileSync(home.database, fs.readFileSync(join(home.scratch, 'copy')))
    return { home, item, service, target: targets[1] }
  }

  const idle = (home) =>
    expect.poll(() => fs.readdirSync(dirname(home.database)), { timeout: 9000 }).toEqual(['feedback.sqlite3'])

  test.each([
    ['at once after a put', () => {}],
    ['while the service is idle', idle],
  ])('%s takes the next put, which survives a crash', async (_, when) => {
    const { home, item, service, target } = await overwritten({ when })

    const saved = await service.rate(target)
    await service.kill()

    expect(await cliJson(home, ['check'])).toMatchObject([{ damage: [] }])
    expect(await cliJson(home, ['list'])).toMatchObject([saved, item])
  })

  test('after a crash is not mixed with the WAL that the crash left', async () => {
    const { home, item } = await overwritten({ when: (_, service) => service.kill() })

    expect(await cliJson(home, ['check'])).toMatchObject([{ damage: [] }])
    expect(await cliJson(home, ['list'])).toMatchObject([item])
  })
})

test.runIf(process.platform !== 'win32')('a put does not go to a WAL that was deleted', async () => {
  const { home, targets } = await homeWithRating()
  const service = await processForTest(home)
  await service.items('session')
  for (const suffix of ['-wal', '-shm']) fs.rmSync(home.database + suffix, { force: true })

  const saved = await service.rate(targets[1])
  await service.kill()

  expect(await cliJson(home, ['list'])).toMatchObject([saved, {}])
})
