import { once } from 'node:events'
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, test } from 'vitest'
import { CLI, cli, cliJson, parseLines } from '../support/cli.mjs'
import { ratedHome } from '../support/rated-home.mjs'
import { SessionLog } from '../support/session-log.mjs'

const UTC = { env: { TZ: 'UTC' } }
const onUnix = process.platform !== 'win32'
const lines = (...texts) => texts.map((text) => `${text}\n`).join('')

async function homeWith(rows) {
  const home = ratedHome()
  await home.seed(rows)
  return home
}

const THREE = [
  { createdAt: '2027-01-30T23:30Z', model: '深度求索', provider: 'local', sessionId: 'first' },
  { createdAt: '2027-01-31T09:00Z', model: 'pro', rating: 'negative', category: 'other', note: 'Too\nslow' },
  { createdAt: '2027-02-01T10:00Z', model: 'pro', workspace: '/code/app' },
]
/** Far more than a pipe holds. */
const MANY = Array.from({ length: 1500 }, () => ({ note: 'long '.repeat(200) }))

describe('list', () => {
  test('prints a table, newest first, with a row on one line and Chinese in line', async () => {
    expect(await cli(await homeWith(THREE), ['list'], UTC)).toMatchObject({
      exitCode: 0,
      stderr: '',
      stdout: lines(
        'ID  RATED             RATING    MODEL     CATEGORY  NOTE',
        '3   2027-02-01 10:00  positive  pro       -',
        '2   2027-01-31 09:00  negative  pro       other     Too slow',
        '1   2027-01-30 23:30  positive  深度求索  -',
      ),
    })
  })

  test('has a flag for every filter, and counts days in the zone of the system', async () => {
    const home = await homeWith(THREE)
    const selected = {
      '--rating negative': [2],
      '--category other': [2],
      '--model pro': [3, 2],
      '--provider local': [1],
      '--workspace /code/app/': [3],
      '--session first': [1],
      '--has-note': [2],
      '--search SLOW': [2],
      '--since 2027-01-31 --until 2027-01-31': [2, 1],
      '--until 2027-01-30 --time-zone UTC': [1],
    }
    const run = async (flags) => {
      const records = await cliJson(home, ['list', ...flags.split(' ')], { env: { TZ: 'Asia/Shanghai' } })
      return [flags, records.map(({ id }) => id)]
    }
    expect(Object.fromEntries(await Promise.all(Object.keys(selected).map(run)))).toEqual(selected)
  })

  test('stops at 50 and says how to go on; --all goes to the end', async () => {
    const home = await homeWith(MANY)
    const all = await cliJson(home, ['list', '--all'])
    const first = await cli(home, ['list', '--json'])
    const rest = await cliJson(home, ['list', '-n', '1200', '--cursor', JSON.parse(first.stderr).next])

    expect(all.map(({ id }) => id)).toEqual(MANY.map((_, index) => MANY.length - index))
    expect([...parseLines(first.stdout), ...rest]).toEqual(all.slice(0, 1250))
  })
})

test('stats prints counts, the share and its interval', async () => {
  expect((await cli(await homeWith(THREE), ['stats'])).stdout).toBe(
    lines(
      'MODEL     TOTAL  UP  DOWN  SHARE  95% INTERVAL',
      'pro       2      1   1       50%    9% to  91%',
      '深度求索  1      1   0      100%   21% to 100%',
    ),
  )
})

test('show prints the rating, its conversation, and who changed what and when', async () => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
  const answer = log.ask('Why?').answer('One.\nTwo.', { id: 'm' })
  await home.rate(log, answer, 'positive', { category: 'other', at: '2027-01-31T09:00Z' })
  await home.rate(log, answer, 'negative', { note: 'Wrong', at: '2027-01-31T09:05Z' })

  expect((await cli(home, ['show', '1'], UTC)).stdout.split('\n\n')).toEqual([
    expect.stringMatching(
      /^Rating +negative\nModel +test-model\n.*Session +s\nTurn +1\nMessage +m\nTook +1 step, 0.0 s$/s,
    ),
    'Note\n  Wrong',
    'Request\n  Why?',
    'Answer\n  One.\n  Two.',
    lines(
      'History',
      '  2027-01-31 09:00:00  rater: rated positive, category other',
      '  2027-01-31 09:05:00  rater: rated negative, cleared the category, note "Wrong"',
    ),
  ])
})

test('--json prints what the JavaScript API gives, one object a line', async () => {
  const home = await homeWith(THREE)

  expect(await cliJson(home, ['list'])).toEqual((await home.ratings.list()).ratings)
  expect(await cliJson(home, ['show', '2'])).toEqual([(await home.ratings.show({ id: 2 })).value])
  expect(await cliJson(home, ['stats', '--by', 'day'])).toEqual(
    (await home.ratings.stats({ by: 'day' })).groups,
  )
  expect(await cliJson(home, ['delete', '2'])).toEqual([{ deleted: 2 }])
  expect((await home.ratings.list()).ratings).toMatchObject([{ id: 3 }, { id: 1 }])
})

describe('as a Unix tool', () => {
  test.each([
    ['list', 'No ratings match.\n'],
    ['stats', 'No ratings match.\n'],
    ['list --json', ''],
    ['stats --json', ''],
    ['export --format kto', 'Wrote 0 rows from 0 ratings.\n'],
  ])('`%s` with nothing to show succeeds, and prints nothing to a pipe', async (command, stderr) => {
    expect(await cli(ratedHome(), command.split(' '))).toMatchObject({ exitCode: 0, stdout: '', stderr })
  })

  test.each([
    ['list --since 2027-02-30', 2, '2027-02-30'],
    ['export --format csv --until someday', 2, 'someday'],
    ['list --modle pro', 2, '--modle'],
    ['stats --by month', 2, 'month'],
    ['export --turns 0', 2, '--turns'],
    ['list --home mistyped', 2, 'mistyped'],
    ['list --database mistyped', 2, 'mistyped'],
    ['export --output absent/file', 1, 'absent'],
    ['show 404', 4, '404'],
    ['delete 404', 4, '404'],
  ])('`%s` exits with %i and names %s on standard error', async (command, exitCode, culprit) => {
    const stderr = expect.stringMatching(new RegExp(`^error: .*${culprit}`))
    expect(await cli(ratedHome(), command.split(' '))).toMatchObject({ exitCode, stdout: '', stderr })
  })

  test('with --json, a failure is JSON too', async () => {
    const { stderr } = await cli(ratedHome(), ['show', '404', '--json'])
    expect(JSON.parse(stderr)).toEqual({ error: { code: 'rating-not-found', message: expect.any(String) } })
  })

  test('an export exits with 3 when a rating was left out for a reason that needs a look', async () => {
    const home = await homeWith(THREE)
    const routine = await cli(home, ['export', '--format', 'sft', '--rating', 'negative', '--json'])
    const lost = await cli(home, ['export', '--format', 'sft', '--session', 'first'])

    expect(routine.exitCode).toBe(0)
    expect(JSON.parse(routine.stderr)).toMatchObject({ skipped: [{ reason: 'negative', count: 1 }] })
    expect(lost).toMatchObject({ exitCode: 3, stdout: '' })
    expect(lost.stderr).toContain(lines('Left out 1 rating: log-missing', '  1: session first has no log'))
  })

  test.each(['list --all', 'export'])('`%s` ends quietly when its reader goes away', async (command) => {
    const running = cli(await homeWith(MANY), command.split(' '), { buffer: { stdout: false } })
    await once(running.stdout, 'data')
    running.stdout.destroy()

    expect(await running).toMatchObject({ exitCode: 0, stderr: '' })
  })

  test.runIf(onUnix)('a pipe that does not block gets the whole export', async () => {
    const home = await homeWith(MANY)
    // Node makes a pipe non-blocking when `process.stdout` is first used, for all who share the pipe.
    const args = ['--import', 'data:text/javascript,process.stdout', CLI, 'export', '--home', home.path]
    const { stdout, stderr } = await execa(process.execPath, args, { reject: false })

    expect([stdout.split('\n').length, stderr]).toEqual([1500, 'Wrote 1500 rows from 1500 ratings.'])
  })
})

describe('export --output', () => {
  async function withOldFile(rows) {
    const home = await homeWith(rows)
    const folder = join(home.scratch, 'out')
    mkdirSync(folder)
    const file = join(folder, 'ratings.jsonl')
    writeFileSync(file, 'old', { mode: 0o600 })
    return { home, folder, file }
  }

  test('writes what standard output would get, and `-` is standard output', async () => {
    const { home, folder, file } = await withOldFile(THREE)
    const { stdout } = await cli(home, ['export'])

    expect(await cli(home, ['export', '--output', file])).toMatchObject({ exitCode: 0, stdout: '' })
    expect([readFileSync(file, 'utf8'), readdirSync(folder)]).toEqual([stdout, ['ratings.jsonl']])
    expect((await cli(home, ['export', '--output', '-'])).stdout).toBe(stdout)
  })

  test.runIf(onUnix)('leaves the old file whole, and no other, when writing fails halfway', async () => {
    const { home, folder, file } = await withOldFile(MANY)
    const command = [process.execPath, CLI, 'export', '--home', home.path, '--output', file]
    const limited = await execa('sh', ['-c', 'ulimit -f 512 && exec "$@"', 'sh', ...command], {
      reject: false,
    })

    expect(limited).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('File too large') })
    expect([readFileSync(file, 'utf8'), readdirSync(folder)]).toEqual(['old', ['ratings.jsonl']])
  })

  test.runIf(onUnix)('lets nobody else read a new file, or a private one behind a link', async () => {
    const { home, folder, file } = await withOldFile(THREE)
    const [link, fresh] = [join(folder, 'link'), join(folder, 'fresh')]
    symlinkSync(file, link)
    for (const output of [link, fresh]) await cli(home, ['export', '--output', output])

    expect([link, fresh].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600])
    expect(parseLines(readFileSync(file, 'utf8'))).toHaveLength(3)
  })

  test('never replaces the database, and makes no file for a wrong request', async () => {
    const home = await homeWith(THREE)

    expect((await cli(home, ['export', '--output', home.database])).exitCode).toBe(2)
    expect((await cli(home, ['export', '--output', 'new', '--since', 'then'])).exitCode).toBe(2)
    expect(existsSync(join(home.scratch, 'new'))).toBe(false)
    expect(await cliJson(home, ['list'])).toHaveLength(3)
  })
})
