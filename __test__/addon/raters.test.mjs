// Several raters, corrections, and rating without a host.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { openRatings } from '../../dist/index.js'
import { unwrap } from '../../rig/remote.mjs'
import { cli, cliJson } from '../support/cli.mjs'
import { writeAnswers, writeLog } from '../support/log-files.mjs'
import { processForTest } from '../support/processes.mjs'
import { scratchHome } from '../support/scratch.mjs'
import { stockItem, writeSidecar } from '../support/stock.mjs'

/** A home with three answers, opened without a host. */
function homeOf(actor) {
  const home = scratchHome()
  const targets = writeAnswers(home, 'session', 3)
  const ratings = openRatings({ home: home.path, actor })
  onTestFinished(() => ratings.close())
  const rate = async (answer, fields) => unwrap(await ratings.rate({ ...targets[answer], ...fields }))
  const list = async (filter) => (await ratings.list({ filter })).ratings.toSorted((a, b) => a.id - b.id)
  const exported = async () => {
    await cliJson(home, ['export', '-o', 'ratings.jsonl', '--actor', actor])
    return join(home.scratch, 'ratings.jsonl')
  }
  return { home, targets, ratings, rate, list, exported }
}

describe('rate', () => {
  test('keeps what is left out, clears what is null, and checks a version only if given one', async () => {
    const { ratings, rate, targets } = homeOf('me')
    const first = await rate(0, {
      rating: 'negative',
      note: 'Wrong.',
      category: 'other',
      correction: 'Right.',
    })
    expect(first).toMatchObject({ model: 'test-model', turn: 1 })

    expect(await rate(0, { rating: 'negative' })).toEqual(first)
    const second = await rate(0, { note: null, ifVersion: first.version })
    expect(second).toMatchObject({ rating: 'negative', category: 'other', correction: 'Right.' })
    expect(second).not.toHaveProperty('note')
    expect(await ratings.rate({ ...targets[0], correction: null, ifVersion: first.version })).toMatchObject({
      error: { code: 'version-conflict', current: { version: second.version } },
    })
  })

  test.each([
    [{ sessionId: 'other' }, 'session-not-found'],
    [{ messageId: 'question-1' }, 'target-not-found'],
    [{ rating: undefined }, 'rating-not-found'],
    [{ note: 'x'.repeat(8193) }, 'note-too-large'],
    [{ correction: ' ' }, 'correction-blank'],
    [{ correction: 'x'.repeat(2 ** 20 + 1) }, 'correction-too-large'],
  ])('refuses case %# with its code, and stores nothing', async (fields, code) => {
    const { ratings, targets, list } = homeOf('me')

    expect(await ratings.rate({ ...targets[0], rating: 'positive', ...fields })).toMatchObject({
      error: { code },
    })
    expect(await list()).toEqual([])
  })

  test('does not take a log that it cannot read for a session that is not there', async () => {
    const { home, ratings } = homeOf('me')
    writeFileSync(writeLog(home, { id: 'garbled' }), 'Not a log.\n')

    await expect(ratings.rate({ sessionId: 'garbled', messageId: 'a', rating: 'positive' })).rejects.toThrow(
      /cannot be read/,
    )
  })

  test('without a host keeps the note that the stock plugin stored', async () => {
    const { home, rate } = homeOf('me')
    writeSidecar(home, [{ id: 'session', items: [stockItem('answer-1', { note: 'From stock.' })] }])

    expect(await rate(0, { rating: 'negative' })).toMatchObject({ note: 'From stock.' })
  })
})

test('the stock calls see and change the owner’s rating alone, and leave its correction', async () => {
  const { home, targets, rate, list } = homeOf('me')
  const theirs = await rate(0, { rating: 'positive', rater: 'ci' })
  const service = await processForTest(home)
  expect(await service.items('session')).toEqual([])
  const { version } = await rate(0, { rating: 'negative', correction: 'Better.' })

  const item = await service.rate({ ...targets[0], ifVersion: version })
  expect([item, ...(await service.items('session'))].map((each) => 'correction' in each)).toEqual([
    false,
    false,
  ])
  expect(await list()).toMatchObject([theirs, { rating: 'positive', correction: 'Better.' }])

  unwrap(await service.call('delete', { ...targets[0], ifVersion: item.version }))
  expect(await list()).toEqual([theirs])
})

test('a deleted correction is in none of our files, and Undo brings it back with its history', async () => {
  const { home, targets, ratings, rate } = homeOf('me')
  const request = { ...targets[0], rater: 'ada' }
  await rate(0, { rater: 'ada', rating: 'negative', correction: 'hunter2 '.repeat(3000) })
  const { id } = await rate(0, { rater: 'ada', correction: 'hunter2, shorter' })
  const rating = unwrap(await ratings.record(request))

  unwrap(await ratings.delete({ id }))

  const folder = dirname(home.database)
  expect(readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes('hunter2'))).toEqual(
    [],
  )
  unwrap(await ratings.undelete({ rating }))
  expect(unwrap(await ratings.record(request))).toEqual(rating)
  expect(unwrap(await ratings.show({ id, changed: true })).changed).toEqual([
    ['rating', 'correction'],
    ['correction'],
  ])
})

test('list takes a rater, and finds the answers on which raters disagree', async () => {
  const { home, rate } = homeOf('me')
  await rate(0, { rating: 'positive' })
  await rate(0, { rating: 'negative', rater: 'ci' })
  await rate(1, { rating: 'positive' })
  await rate(1, { rating: 'positive', rater: 'ci' })
  const ids = async (...flags) => (await cliJson(home, ['list', ...flags])).map(({ id }) => id).toSorted()

  expect(await ids('--rater', 'ci')).toEqual([2, 4])
  expect(await ids('--rater', '')).toEqual([1, 3])
  expect(await ids('--disputed')).toEqual([1, 2])
})

describe('a teammate’s export', () => {
  async function pair() {
    const [me, ada] = [homeOf('me'), homeOf('ada')]
    await me.rate(0, { rating: 'positive', note: 'Mine.' })
    await ada.rate(0, { rating: 'negative', correction: 'Hers.' })
    await ada.rate(0, { rating: 'negative', rater: 'ci' })
    return { me, ada, file: await ada.exported() }
  }
  const raters = async (home) => (await home.list()).map(({ rater }) => rater)

  test('is kept under their name beside your rating, and import says so', async () => {
    const { me, file } = await pair()

    expect((await cli(me.home, ['import', file, '--actor', 'me'])).stdout).toMatch(
      /1 by "ada", 1 by "ci", 0 by you/,
    )
    expect(await me.list()).toMatchObject([
      { note: 'Mine.' },
      { rater: 'ada', correction: 'Hers.' },
      { rater: 'ci' },
    ])
  })

  test.each([
    [
      ['--rater', 'lovelace'],
      [undefined, 'lovelace', 'ci'],
    ],
    [['--mine'], [undefined, 'ci']],
  ])('with %j has its own rows renamed, and later ones follow by their versions', async (flags, expected) => {
    const { me, ada, file } = await pair()
    await cliJson(me.home, ['import', file, ...flags])
    await ada.rate(0, { note: 'Later.' })

    expect(await me.ratings.import({ file: await ada.exported() })).toMatchObject({ added: 0, updated: 1 })
    expect(await raters(me)).toEqual(expected)
  })

  test('gives your own ratings back as yours', async () => {
    const { me, ada } = await pair()
    await ada.ratings.import({ file: await me.exported() })
    const elsewhere = homeOf('me')

    await elsewhere.ratings.import({ file: await ada.exported() })

    expect(await raters(elsewhere)).toEqual(['ada', 'ci', undefined])
  })

  test('is theirs even where only the stock plugin made the rating', async () => {
    const [me, ada] = [homeOf('me'), homeOf('ada')]
    writeSidecar(ada.home, [{ id: 'session', items: [stockItem('answer-1')] }])
    await ada.ratings.import()

    expect(await me.ratings.import({ file: await ada.exported() })).toMatchObject({ raters: { ada: 1 } })
  })

  test('is left out of an export for the stock plugin', async () => {
    const { me, file } = await pair()
    await me.ratings.import({ file })

    const { stdout } = await cli(me.home, ['export', '--format', 'stock'])

    expect(JSON.parse(stdout).tables.sessions.session.items).toMatchObject([{ note: 'Mine.' }])
  })
})

test('openRatings backs up, checks, prunes and restores', async () => {
  const { home, ratings, rate, list } = homeOf('me')
  const rated = await rate(0, { rating: 'positive' })
  const file = join(home.scratch, 'copy')
  expect(await ratings.backup({ file })).toEqual({ file, ratings: 1 })
  writeAnswers(home, 'another', 1)
  rmSync(join(home.sessions, '--project--', 'session'), { recursive: true })

  expect(await ratings.check()).toMatchObject({ damage: [], orphans: [{ id: rated.id }] })
  await expect(ratings.prune({ yes: true })).rejects.toMatchObject({ code: 'unsafe' })
  expect(await ratings.prune({ yes: true, session: 'session' })).toMatchObject({ erased: 1 })
  expect(await ratings.restore({ file })).toMatchObject({ added: 1 })
  expect(await list()).toEqual([{ ...rated, id: 2 }])
})
