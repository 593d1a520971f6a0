import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { describe, expect, onTestFinished, test } from 'vitest'
import { openRatings } from '../../dist/index.js'
import { cli, cliJson } from '../support/cli.mjs'
import { writeAnswers } from '../support/log-files.mjs'
import { processForTest } from '../support/processes.mjs'
import { scratchHome } from '../support/scratch.mjs'
import { stockDelete, stockItem, stockPut, writeSidecar } from '../support/stock.mjs'

const NOTHING = { added: 0, updated: 0, deleted: 0, unchanged: 0, ignored: 0, skipped: 0, problems: [] }

function fileIn(home, content) {
  const path = join(home.scratch, 'input')
  fs.writeFileSync(path, content)
  return path
}

const exportedRow = (messageId, fields) =>
  JSON.stringify({ sessionId: 'session', sessionCreatedAt: 1, ...stockItem(messageId, fields) })

describe('import', () => {
  test('takes a home’s sidecar and logs, with each answer’s model, and a second time changes nothing', async () => {
    const home = scratchHome()
    const [inSidecar, inLog] = [
      stockItem('answer-1', { note: '好' }),
      stockItem('answer-1', { category: 'other' }),
    ]
    writeAnswers(home, 'old', 1, { format: 0 })
    writeAnswers(home, 'new', 1, {
      events: [stockPut('new', inLog), stockPut('its-parent', stockItem('answer-2'))],
    })
    writeAnswers(home, 'reused', 1, { createdAt: 2 })
    writeSidecar(home, [
      { id: 'old', items: [inSidecar] },
      { id: 'reused', items: [stockItem('answer-1')] },
    ])

    expect(await cliJson(home, ['import'])).toEqual([{ ...NOTHING, added: 2, ignored: 1 }])
    expect(await cliJson(home, ['list'])).toMatchObject([
      { ...inLog, sessionId: 'new', model: 'test-model' },
      { ...inSidecar, sessionId: 'old', model: 'test-model' },
    ])
    expect(await cliJson(home, ['import'])).toEqual([{ ...NOTHING, unchanged: 2, ignored: 1 }])
  })

  test('follows a delete that stock logged later, and not one older than an edit made here', async () => {
    const home = scratchHome()
    const items = [stockItem('answer-1'), stockItem('answer-2')]
    const puts = items.map((item) => stockPut('session', item))
    const [, target] = writeAnswers(home, 'session', 2, { events: puts })
    const service = await processForTest(home)
    const edited = await service.rate({ ...target, note: 'Mine.', ifVersion: items[1].version })

    const deletes = items.map(({ messageId }) => stockDelete('session', messageId, 2000))
    writeAnswers(home, 'session', 2, { events: [...puts, ...deletes] })

    expect(await service.items('session')).toEqual([edited])
  })

  test.runIf(process.platform === 'linux')(
    'goes on past a workspace folder that cannot be read',
    async () => {
      const home = scratchHome()
      for (const id of ['a', 'b', 'c']) {
        writeAnswers(home, id, 1, { cwd: `/${id}`, events: [stockPut(id, stockItem('answer-1'))] })
      }
      const locked = join(home.sessions, '--b--')
      fs.chmodSync(locked, 0)
      // Permissions bind root only once it has lost its capabilities.
      const launcher = process.getuid() === 0 ? ['setpriv', '--bounding-set=-all', '--inh-caps=-all'] : []

      const reports = await cliJson(home, ['import'], { exitCode: 3, launcher }).finally(() =>
        fs.chmodSync(locked, 0o700),
      )

      expect(reports).toMatchObject([{ added: 2, problems: [{ source: locked }] }])
    },
  )

  test('tells a watcher when it fills in a rating’s model', async () => {
    const home = scratchHome()
    await cliJson(home, ['import', fileIn(home, exportedRow('answer-1', { workspace: '/project' }))])
    const [ratings, stop] = [openRatings({ home: home.path }), new AbortController()]
    onTestFinished(() => (stop.abort(), ratings.close()))
    const changes = ratings.watch(stop.signal)
    await changes.next()

    writeAnswers(home, 'session', 1)
    await cliJson(home, ['import'])

    expect((await changes.next()).value).toEqual({ sessionIds: ['session'] })
  })

  // Windows does not let an open database be removed.
  test.runIf(process.platform !== 'win32').each([
    ['sidecar', (home, item) => writeSidecar(home, [{ id: 'session', items: [item] }])],
    ['log', (home, item) => writeAnswers(home, 'session', 1, { events: [stockPut('session', item)] })],
  ])('brings a %s’s ratings into the database that replaces a lost one', async (_, store) => {
    const [home, item] = [scratchHome(), stockItem('answer-1')]
    writeAnswers(home, 'session', 1)
    store(home, item)
    const service = await processForTest(home)
    expect(await service.items('session')).toEqual([item])

    fs.rmSync(dirname(home.database), { recursive: true })

    expect.soft(await service.items('session'), 'at once').toEqual([item])
    await service.close()
    expect(await (await processForTest(home)).items('session'), 'after a restart').toEqual([item])
  })
})

describe('import FILE', () => {
  test('takes a sidecar from anywhere, even with no log of its sessions', async () => {
    const [home, item] = [scratchHome(), stockItem('answer-1', { note: 'From elsewhere.' })]
    const sidecar = writeSidecar(scratchHome(), [{ id: 'session', items: [item] }])

    expect(await cli(home, ['import', sidecar])).toMatchObject({
      exitCode: 0,
      stdout: '1 added, 0 updated, 0 deleted, 0 unchanged, 0 ignored, 0 skipped.\n',
    })
    expect(await cliJson(home, ['list'])).toMatchObject([{ ...item, workspace: '/project' }])
  })

  test.each([
    ['a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['blank lines and no last line break', (text) => `\n${text.replace('\n', '\n\n').trimEnd()}`],
  ])('reads a file saved with %s', async (_, save) => {
    const home = scratchHome()
    const text = `${exportedRow('a', { note: 'Naïve 中文' })}\n${exportedRow('b')}\n`

    expect(await cliJson(home, ['import', fileIn(home, save(text))])).toEqual([{ ...NOTHING, added: 2 }])
    expect((await cliJson(home, ['list']))[1].note).toBe('Naïve 中文')
  })

  test('takes exports joined end to end, from standard input', async () => {
    const input = `\ufeff${exportedRow('a')}\n\ufeff${exportedRow('b')}\ufeff${exportedRow('c')}${exportedRow('d')}\n`

    expect(await cliJson(scratchHome(), ['import', '-'], { input })).toEqual([{ ...NOTHING, added: 4 }])
  })

  test('names each bad row by its line without quoting its note, takes the rest, and exits with 3', async () => {
    const home = scratchHome()
    const note = 'Confidential'
    const faults = [{ rating: 'meh' }, { version: '1' }, { createdAt: 2000 }, { note: ' ' }, { note: [note] }]
    const bad = [
      ...faults.map((fault) => exportedRow('bad', { note, ...fault })),
      exportedRow('cut', { note }).slice(0, -3),
    ]
    const file = fileIn(home, [exportedRow('first'), ...bad, exportedRow('last')].join('\n'))

    const [report] = await cliJson(home, ['import', file], { exitCode: 3 })

    expect(report).toMatchObject({ added: 2, skipped: bad.length })
    expect(report.problems.map(({ source }) => source)).toEqual(bad.map((_, at) => `${file}, line ${at + 2}`))
    expect(JSON.stringify(report)).not.toContain(note)
  })

  test.each([
    ['a file that is not there', () => 'absent.jsonl', 1, /absent\.jsonl/],
    ['a folder', (home) => home.path, 2, /not a regular file/],
    ['a JSON array', (home) => fileIn(home, `[${exportedRow('a')}]`), 2, /one rating a line/],
    ['a CSV file', (home) => fileIn(home, '\ufeffid,rating\r\n"1","positive"\r\n'), 2, /is a CSV file/],
    ['a gzip file', (home) => fileIn(home, gzipSync(exportedRow('a'))), 2, /is a gzip file/],
    ['a database', () => join(import.meta.dirname, '../fixtures/format-1.sqlite3'), 2, /use `restore`/],
  ])('refuses %s', async (_, fileOf, exitCode, mention) => {
    const home = scratchHome()

    expect(await cli(home, ['import', fileOf(home)])).toMatchObject({
      exitCode,
      stdout: '',
      stderr: expect.stringMatching(mention),
    })
  })
})
