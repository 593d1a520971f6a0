// Each fixture holds ratings as a release left them, and users have files like it. Never write one again.
import { copyFileSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { cliJson } from '../support/cli.mjs'
import { writeLog } from '../support/log-files.mjs'
import { processForTest, runSql } from '../support/processes.mjs'
import { scratchHome } from '../support/scratch.mjs'
import { stockItem, writeSidecar } from '../support/stock.mjs'

const DELETED_AT = 1_800_000_007_000

const main = {
  sessionId: 'main',
  sessionCreatedAt: 1_790_000_000_000,
  workspace: '/work/项目',
  provider: 'acme',
}
const odd = { sessionId: '../odd\0\ud800', sessionCreatedAt: 0, provider: 'test', model: 'test-model' }

/** A row of a `jsonl` export, which stands as its last revision does. */
function row(fields, ...revisions) {
  const { at, actor: _, ...state } = revisions.at(-1)
  return { createdAt: revisions[0].at, updatedAt: at, ...state, ...fields, revisions }
}

const ROWS = [
  row(
    {
      id: 1,
      sessionId: 'imported',
      sessionCreatedAt: 1_700_000_000_000,
      workspace: '/old',
      messageId: 'm',
      exportedBy: 'exporter',
      createdAt: 1_700_000_001_000,
    },
    {
      version: '00000000-0000-4000-8000-000000000001',
      at: 1_700_000_002_000,
      actor: 'stock',
      rating: 'positive',
      note: 'From stock.',
    },
  ),
  row(
    { id: 2, ...main, messageId: 'full', model: 'acme-full', turn: 1 },
    {
      version: '97eeea41-da87-452b-b5e7-fd7258b9534c',
      at: 1_800_000_001_000,
      actor: 'ada',
      rating: 'positive',
      note: 'At first sight.',
    },
    {
      version: 'bf06b7e1-083a-48d9-804b-6ee1f40cfbed',
      at: 1_800_000_006_000,
      actor: 'grace',
      rating: 'negative',
      note: ' 有错误\n\0🙃 ',
      category: 'task-result',
    },
  ),
  row(
    { id: 4, ...main, messageId: 'bare', model: 'acme-bare', turn: 3 },
    {
      version: '17ed7138-563f-4b47-96ac-133607907a28',
      at: 1_800_000_003_000,
      actor: 'ada',
      rating: 'positive',
    },
  ),
  row(
    { id: 5, ...odd, messageId: '\udc00', turn: 1 },
    {
      version: 'de4843c2-8520-4251-a0cb-2cfa2d11bd2a',
      at: 1_800_000_004_000,
      actor: 'ada',
      rating: 'positive',
      category: 'other',
    },
  ),
  row(
    { id: 6, ...odd, messageId: '\ufffd', turn: 2 },
    {
      version: 'd50ca4c5-2463-4994-b6bb-fb66a02804f8',
      at: 1_800_000_005_000,
      actor: 'ada',
      rating: 'negative',
    },
  ),
]

const team = { sessionId: 'team', sessionCreatedAt: 1_790_000_000_000, workspace: '/work/team' }
/** What format 3 holds beside those. */
const CORRECTED = row(
  { id: 7, ...team, messageId: 'shared', rater: 'ci', provider: 'test', model: 'test-model', turn: 1 },
  {
    version: '5996712b-5370-44a0-bd9f-993dea8ad2ae',
    at: 1_800_000_008_000,
    actor: 'ada',
    rating: 'negative',
    correction: '应该是 8080。',
  },
)
const ERASED_VERSION = '2429351e-719e-4f42-bd5e-d68ce3710450'

const withoutId = (record) => ({ ...record, id: undefined })
const exported = (home) => cliJson(home, ['export', '--format', 'jsonl', '--actor', 'exporter'])

function homeInFormat(format) {
  const home = scratchHome()
  mkdirSync(dirname(home.database))
  copyFileSync(join(import.meta.dirname, `../fixtures/format-${format}.sqlite3`), home.database)
  return home
}

describe.each([1, 2, 3])('a database of format %i', (format) => {
  const [rows, nextId] = format < 3 ? [ROWS, 7] : [[...ROWS, CORRECTED], 9]
  const homeWithFixture = () => homeInFormat(format)

  test('gives every field and every revision', async () => {
    expect(await exported(homeWithFixture())).toEqual(rows)
  })

  test('is opened by several processes at once, and each finds its ratings', async () => {
    const home = homeWithFixture()
    const list = (...flags) => cliJson(home, ['list', ...flags])

    const pages = await Promise.all([
      list('--model', 'acme-full', '--category', 'task-result', '--has-note'),
      list('--model', 'acme-bare', '--workspace', main.workspace),
      list('--model', 'test-model', '--rater', ''),
      list('--model', 'test-model', '--provider', 'acme'),
    ])

    expect(pages.map((page) => page.map(({ id }) => id))).toEqual([[2], [4], [6, 5], []])
  })

  test('has the schema of a new database once it is upgraded', async () => {
    const homes = [homeWithFixture(), scratchHome()]
    const schemaOf = async (home) => {
      await cliJson(home, ['list'])
      const columns = 'SELECT s.name, c.* FROM sqlite_schema s, pragma_table_xinfo(s.name) c ORDER BY 1, 2'
      const indexes = "SELECT name, sql FROM sqlite_schema WHERE type = 'index' ORDER BY name"
      return [await runSql(home.database, columns), await runSql(home.database, indexes)]
    }

    expect(await schemaOf(homes[0])).toEqual(await schemaOf(homes[1]))
  })

  test('has only your ratings, whatever your name is now', async () => {
    const home = homeWithFixture()

    expect(await cliJson(home, ['list', '--rater', '', '--actor', 'somebody-new'])).toHaveLength(ROWS.length)
  })

  test('can be restored from', async () => {
    const [home, { database }] = [scratchHome(), homeWithFixture()]

    await cliJson(home, ['restore', database])

    expect((await exported(home)).map(withoutId)).toEqual(rows.map(withoutId))
  })

  test('remembers what was deleted, and takes edits and new ratings', async () => {
    const home = homeWithFixture()
    const session = { id: 'main', createdAt: main.sessionCreatedAt, cwd: main.workspace }
    writeLog(home, { ...session, turns: [{ messageId: 'full' }, { messageId: 'new' }] })
    writeSidecar(home, [{ ...session, items: [stockItem('deleted', { updatedAt: DELETED_AT - 1 })] }])
    const service = await processForTest(home)

    await service.rate({ sessionId: 'main', messageId: 'full', ifVersion: ROWS[1].version })
    await service.rate({ sessionId: 'main', messageId: 'new' })

    expect((await exported(home)).filter(({ sessionId }) => sessionId === 'main')).toMatchObject([
      { id: 2, rating: 'positive', revisions: [...ROWS[1].revisions, { rating: 'positive' }] },
      ROWS[2],
      { id: nextId, messageId: 'new' },
    ])
  })
})

test('a database of format 3 keeps out just the versions that it erased', async () => {
  const home = homeInFormat(3)
  const rowOf = (fields) => JSON.stringify({ ...team, ...stockItem('erased', fields) })
  const importRow = async (fields) => (await cliJson(home, ['import', '-'], { input: rowOf(fields) }))[0]

  expect(await importRow({ version: ERASED_VERSION })).toMatchObject({ added: 0 })
  expect(await importRow({})).toMatchObject({ added: 1 })
})
