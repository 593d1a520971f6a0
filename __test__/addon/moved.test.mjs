import { renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { cliJson } from '../support/cli.mjs'
import { writeAnswers } from '../support/log-files.mjs'
import { processForTest } from '../support/processes.mjs'
import { scratchHome } from '../support/scratch.mjs'
import { stockItem, writeSidecar } from '../support/stock.mjs'

/** A session with a rating on each of two answers, which `move` then writes under `/renamed`. */
async function rated() {
  const home = scratchHome()
  const items = [stockItem('answer-1', { note: 'Kept.' }), stockItem('answer-2')]
  const targets = writeAnswers(home, 'session', 2)
  writeSidecar(home, [{ id: 'session', items }])
  await cliJson(home, ['import'])
  const copy = (answers = 2) => writeAnswers(home, 'session', answers, { cwd: '/renamed' })
  const removeOld = () => rmSync(join(home.sessions, '--project--'), { recursive: true })
  return { home, items, targets, copy, removeOld, move: (answers) => (copy(answers), removeOld()) }
}

const workspaces = async (home) => (await cliJson(home, ['export'])).map(({ workspace }) => workspace)

describe('a session that was moved', () => {
  test('keeps its ratings in every command', async () => {
    const { home, move } = await rated()
    move()

    expect(await cliJson(home, ['show', '1'])).toMatchObject([{ exchange: { available: true } }])
    expect(await cliJson(home, ['check'])).toMatchObject([{ orphans: [] }])
    expect(await cliJson(home, ['export', '--format', 'kto', '--database', home.database])).toHaveLength(2)
    expect(await cliJson(home, ['list', '--workspace', '/renamed'])).toHaveLength(2)
    expect(await cliJson(home, ['prune', '--yes'])).toMatchObject([{ erased: 0 }])
    expect(await cliJson(home, ['import'])).toMatchObject([{ added: 0, unchanged: 2 }])
  })

  test('keeps them under a running service, and a delete there keeps the sidecar’s copy out', async () => {
    const { home, items, targets, move } = await rated()
    const service = await processForTest(home)
    await service.items('session')
    move()

    expect(await service.items('session')).toEqual(items)
    await service.call('delete', { ...targets[0], ifVersion: items[0].version })
    await cliJson(home, ['import'])
    expect(await service.items('session')).toEqual([items[1]])
  })

  test('has one rating with both histories for an answer that was rated in both places', async () => {
    const { home, move } = await rated()
    const row = { sessionId: 'session', sessionCreatedAt: 1, workspace: '/renamed' }
    const input = JSON.stringify({ ...row, ...stockItem('answer-1', { note: 'Again.', updatedAt: 2000 }) })
    await cliJson(home, ['import', '-'], { input })
    move()

    expect(await cliJson(home, ['export', '--search', 'again'])).toMatchObject([
      { workspace: '/renamed', revisions: [{ note: 'Kept.' }, { note: 'Again.' }] },
    ])
    expect(await workspaces(home)).toHaveLength(2)
  })

  test('takes only the ratings whose answers it still has', async () => {
    const { home, move } = await rated()
    move(1)

    expect(await workspaces(home)).toEqual(['/renamed', '/project'])
  })
})

test('a copy of a session takes nothing while the first log is there', async () => {
  const { home, copy } = await rated()
  copy()

  expect(await workspaces(home)).toEqual(['/project', '/project'])
})

// A link gives one folder two spellings, as a file system that ignores case does.
test.runIf(process.platform === 'linux')('a workspace’s folder may be spelt in another case', async () => {
  const { home } = await rated()
  const [lower, upper] = ['--project--', '--Project--'].map((name) => join(home.sessions, name))
  renameSync(lower, upper)
  expect(await cliJson(home, ['check'], { exitCode: 3 })).toMatchObject([{ unreadable: [{}, {}] }])

  symlinkSync(upper, lower)

  expect(await cliJson(home, ['check'])).toMatchObject([{ orphans: [], unreadable: [] }])
})
