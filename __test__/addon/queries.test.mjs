import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { Random } from '../../rig/random.mjs'
import { cliJson, parseLines } from '../support/cli.mjs'
import { collectExport, ratedHome } from '../support/rated-home.mjs'
import { SessionLog } from '../support/session-log.mjs'

const HOUR = 3_600_000
const START = Date.parse('2027-01-01T00:00Z')
const VALUES = {
  rating: ['positive', 'negative'],
  category: ['task-result', 'resource-cost', 'other'],
  model: ['flash', 'Flash', 'pro'],
  provider: ['official', 'local'],
  workspace: ['/code/app', '/code/app/web', '/代码'],
  session: ['s1', 's10', 's2'],
}

/** Few distinct times, so that pages often end among ratings of the same millisecond. */
function variedRatings(count) {
  const random = new Random('varied ratings')
  const sometimes = (values) => (random.chance(80) ? random.pick(values) : undefined)
  return Array.from({ length: count }, () => ({
    rating: random.pick(VALUES.rating),
    category: sometimes(VALUES.category),
    model: sometimes(VALUES.model),
    provider: sometimes(VALUES.provider),
    workspace: sometimes(VALUES.workspace),
    sessionId: random.pick(VALUES.session),
    note: sometimes(['Too slow', 'slow and WRONG', '答案有错误', 'fine']),
    createdAt: START + random.below(40) * HOUR,
  }))
}

const oneOf = (values) => fc.constantFrom(...values)
const anyInstant = fc.nat(40).map((hours) => new Date(START + hours * HOUR).toISOString())
const anyFilter = fc
  .record({
    ...Object.fromEntries(Object.entries(VALUES).map(([field, values]) => [field, oneOf(values)])),
    hasNote: fc.boolean(),
    search: oneOf(['SLOW', 'wrong', '错误', 'absent']),
    since: anyInstant,
    until: anyInstant,
  })
  .chain((all) => fc.subarray(Object.entries(all), { maxLength: 4 }).map(Object.fromEntries))

function meets(record, { session, hasNote, search, since, until, ...exact }) {
  return (
    Object.entries(exact).every(([field, value]) => record[field] === value) &&
    (!session || record.sessionId === session) &&
    (!hasNote || record.note !== undefined) &&
    (!search || (record.note ?? '').toLowerCase().includes(search.toLowerCase())) &&
    (!since || record.createdAt >= Date.parse(since)) &&
    (!until || record.createdAt <= Date.parse(until))
  )
}

const newestFirst = (records) => records.toSorted((a, b) => b.createdAt - a.createdAt || b.id - a.id)
const ids = (records) => records.map(({ id }) => id)

async function allPages(ratings, request, betweenPages) {
  const { ratings: page, next } = await ratings.list(request)
  if (next === undefined) return page
  await betweenPages?.(page)
  return [...page, ...(await allPages(ratings, { ...request, cursor: next }, betweenPages))]
}

async function listed(home, filter, field) {
  return (await allPages(home.ratings, { filter })).map((record) => record[field]).toReversed()
}

describe('filters', () => {
  test('list, stats and export select exactly the ratings that meet every condition', async () => {
    const home = ratedHome()
    const records = await home.seed(variedRatings(300))

    const agrees = fc.property(anyFilter, fc.integer({ min: 7, max: 60 }), async (filter, limit) => {
      const wanted = records.filter((record) => meets(record, filter))
      expect(await allPages(home.ratings, { filter, limit })).toEqual(newestFirst(wanted))

      const { groups } = await home.ratings.stats({ by: 'model', filter })
      const counted = (key, rating) => wanted.filter((r) => r.model === key && r.rating === rating).length
      expect(new Set(groups.map(({ key }) => key))).toEqual(new Set(wanted.map(({ model }) => model)))
      expect(groups).toMatchObject(
        groups.map(({ key }) => ({ positive: counted(key, 'positive'), negative: counted(key, 'negative') })),
      )

      const { text } = await collectExport(home.ratings.export({ format: 'jsonl', filter }))
      expect(parseLines(text)).toMatchObject(wanted)
    })
    await fc.assert(agrees, { seed: 5, numRuns: 100 })
  })

  test('pages are right when what they select lies far behind the latest ratings', async () => {
    const home = ratedHome()
    const since = (first, count, fields) =>
      Array.from({ length: count }, (_, index) => ({ createdAt: first + index * 1000, ...fields(index) }))
    const latest = { rating: 'positive', model: 'next', provider: 'new', note: 'new' }
    const records = await home.seed([
      // More notes of one kind than a search reads one by one.
      ...since(0, 2100, (index) => ({ provider: 'local', model: 'pro', note: index % 90 ? 'ok' : 'wrong' })),
      ...variedRatings(600),
      // Enough to fill a page at the second try, and for the other filters at neither.
      ...since(START + 40 * HOUR, 1500, (index) => ({
        ...latest,
        workspace: index % 2 ? '/code/app' : '/new',
        category: index % 9 ? undefined : 'other',
      })),
    ])

    const agrees = async (filter, limit) => {
      const wanted = newestFirst(records.filter((record) => meets(record, filter)))
      expect(ids(await allPages(home.ratings, { filter, limit }))).toEqual(ids(wanted))
    }
    const examples = [
      [{ provider: 'local', search: 'wrong' }, 7],
      [{ category: 'other' }, 30],
      [{ workspace: '/code/app', rating: 'negative' }, 7],
    ]
    const limit = fc.integer({ min: 20, max: 200 })
    await fc.assert(fc.property(anyFilter, limit, agrees), { seed: 5, numRuns: 200, examples })
  })

  test.each([
    ['hello', ['Hello, World', 'say HELLO']],
    ['错误', ['这个答案有错误。']],
    ['ÉCOLE', ['une école']],
    ['ошибка', ['ОШИБКА']],
    ['%', ['100% sure']],
    ['_', ['snake_case']],
    ['a.c', ['a.c*']],
    ['(\\', ['[(\\']],
    ["' OR 1=1", []],
    ['after', ['nul\0after']],
  ])('a search for %j is literal, in any case, and needs no word breaks', async (search, found) => {
    const home = ratedHome()
    const others = ['abc', '错了，误会', undefined]
    const notes = ['Hello, World', 'say HELLO', '这个答案有错误。', 'une école', 'ОШИБКА', '100% sure']
    notes.push('snake_case', 'a.c*', '[(\\', 'nul\0after', ...others)
    await home.seed(notes.map((note) => ({ note })))

    expect(await listed(home, { search }, 'note')).toEqual(found)
  })

  test('a search finds the note as it is now, not as it once was', async () => {
    const home = ratedHome()
    const log = new SessionLog({ id: 's' })
    const answer = log.ask('Why?').answer('Because.')
    await home.rate(log, answer, 'negative', { note: 'first thoughts' })
    await home.rate(log, answer, 'negative', { note: 'second thoughts' })

    expect(await listed(home, { search: 'first' }, 'note')).toEqual([])
    expect(await listed(home, { search: 'thoughts' }, 'note')).toEqual(['second thoughts'])
  })

  test.each([
    ['23 hours', 'America/New_York', '2027-03-14', '2027-03-14T05:00Z', '2027-03-15T04:00Z'],
    ['25 hours', 'America/New_York', '2027-11-07', '2027-11-07T04:00Z', '2027-11-08T05:00Z'],
    ['no midnight', 'America/Sao_Paulo', '2018-11-04', '2018-11-04T03:00Z', '2018-11-05T02:00Z'],
    ['24 hours', 'Asia/Shanghai', '2027-01-31', '2027-01-30T16:00Z', '2027-01-31T16:00Z'],
  ])('a bare date is the whole local day, when it has %s', async (_, timeZone, day, begins, ends) => {
    const home = ratedHome()
    const [first, last] = [Date.parse(begins), Date.parse(ends) - 1]
    await home.seed([first - 1, first, last, last + 1].map((createdAt) => ({ createdAt })))

    expect(await listed(home, { since: day, until: day, timeZone }, 'createdAt')).toEqual([first, last])
    const { groups } = await home.ratings.stats({ by: 'day', filter: { timeZone } })
    expect(groups).toMatchObject([{ total: 1 }, { key: day, total: 2 }, { total: 1 }])
  })

  test('a time is local unless it gives its offset', async () => {
    const home = ratedHome()
    await home.seed([{ createdAt: '2027-01-31T01:30Z' }, { createdAt: '2027-01-31T09:30Z' }])
    const since = (text) => listed(home, { since: text, timeZone: 'Asia/Shanghai' }, 'id')

    expect(await since('2027-01-31T09:30')).toEqual([1, 2])
    expect(await since('2027-01-31 09:31')).toEqual([2])
    expect(await since('2027-01-31T09:30Z')).toEqual([2])
  })

  test.each([
    ['2027-01-31T09:30', '2027-01-31T09:31Z'],
    ['2027-01-31T17:30+08:00', '2027-01-31T09:31Z'],
    ['2027-01-31 09:30:15', '2027-01-31T09:30:16Z'],
    ['2027-01-31T09:30:15.250Z', '2027-01-31T09:30:15.251Z'],
  ])('until %s includes all of its last unit', async (until, next) => {
    const home = ratedHome()
    await home.seed([{ createdAt: Date.parse(next) - 1 }, { createdAt: next }])

    expect(await listed(home, { until, timeZone: 'UTC' }, 'id')).toEqual([1])
  })

  test.each([
    [{ filter: { since: '2027-02-30' } }, 'since'],
    [{ filter: { until: 'someday' } }, 'until'],
    [{ filter: { since: '2027-01-01', timeZone: 'Mars/Olympus' } }, 'timeZone'],
    [{ filter: { rating: 'good' } }, 'rating'],
    [{ filter: { modle: 'pro' } }, 'modle'],
    [{ limit: 0 }, 'limit'],
    [{ limit: 1001 }, 'limit'],
    [{ cursor: 'page two' }, 'cursor'],
  ])('%j is refused with a TypeError that names %s', async (request, field) => {
    await expect(ratedHome().ratings.list(request)).rejects.toMatchObject({
      name: 'TypeError',
      message: expect.stringContaining(field),
    })
  })
})

test('pages neither repeat nor skip a rating while others are added, edited and deleted', async () => {
  const home = ratedHome()
  const log = new SessionLog({ id: 's' })
  const rateNew = (at) => home.rate(log, log.ask('Again?').answer('Yes.'), 'positive', { at })
  const records = []
  for (let count = 0; count < 20; count++) records.push(await rateNew(START + Math.floor(count / 4)))
  const [deletedUnseen, editedUnseen] = records

  const seen = await allPages(home.ratings, { limit: 3 }, async (page) => {
    const at = START + HOUR
    await rateNew(at)
    await home.rate(log, page[0].messageId, 'negative', { at })
    await home.rate(log, editedUnseen.messageId, 'negative', { at })
    // The cursor points at the last rating of the page.
    for (const { id } of [page.at(-1), deletedUnseen]) await home.ratings.delete({ id })
  })

  expect(ids(seen)).toEqual(ids(newestFirst(records.slice(1))))
})

describe('stats', () => {
  // R. G. Newcombe, "Two-sided confidence intervals for the single proportion", Statistics in Medicine 17 (1998).
  test.each([
    [81, 263, 0.2553, 0.3662],
    [15, 148, 0.0624, 0.1605],
    [0, 20, 0, 0.1611],
    [1, 29, 0.0061, 0.1718],
  ])('%i of %i has the published Wilson interval', async (positive, total, low, high) => {
    const home = ratedHome()
    const rating = (index) => (index < positive ? 'positive' : 'negative')
    await home.seed(Array.from({ length: total }, (_, index) => ({ model: 'pro', rating: rating(index) })))

    expect((await home.ratings.stats({ by: 'model' })).groups).toEqual([
      {
        key: 'pro',
        total,
        positive,
        negative: total - positive,
        share: positive / total,
        low: expect.closeTo(low, 4),
        high: expect.closeTo(high, 4),
      },
    ])
  })

  test.each(['model', 'category', 'workspace'])(
    'by %s, the largest group is first and ratings without one are counted too',
    async (by) => {
      const home = ratedHome()
      const [rare, common] = VALUES[by]
      await home.seed([rare, common, undefined, common, undefined, common].map((key) => ({ [by]: key })))

      const { groups } = await home.ratings.stats({ by })
      expect(groups.map(({ key, total }) => [key, total])).toEqual([
        [common, 3],
        [undefined, 2],
        [rare, 1],
      ])
    },
  )

  test('a week runs from local Monday to Sunday, across a new year, and weeks come in order', async () => {
    const home = ratedHome()
    const times = ['01-18T00:00', '01-03T23:59:59.999', '01-04T00:00', '01-01T12:00']
    await home.seed(times.map((time) => ({ createdAt: `2027-${time}+08:00` })))

    const { groups } = await home.ratings.stats({ by: 'week', filter: { timeZone: 'Asia/Shanghai' } })
    expect(groups).toMatchObject([
      { key: '2026-12-28', total: 2 },
      { key: '2027-01-04', total: 1 },
      { key: '2027-01-18', total: 1 },
    ])
  })
})

describe('one rating', () => {
  async function ratedAnswer(details) {
    const home = ratedHome()
    const log = new SessionLog({ id: 's', cwd: '/code/app' })
    log.ask('An earlier question').answer('An earlier answer')
    const answer = log.ask('天空为什么是蓝的？').inject('Context').answer('🌤️ Scattering.', { model: 'pro' })
    return { home, log, record: await home.rate(log, answer, 'positive', details) }
  }

  test('is shown with the question as typed, its answer and every change', async () => {
    const { home, log, record } = await ratedAnswer({ at: START })
    const opinion = { note: 'Too short', category: 'task-result' }
    const edited = await home.rate(log, record.messageId, 'negative', { ...opinion, at: START + HOUR })

    expect((await home.ratings.show({ id: record.id })).value).toEqual({
      ...record,
      ...opinion,
      rating: 'negative',
      model: 'pro',
      turn: 2,
      version: edited.version,
      updatedAt: START + HOUR,
      exchange: expect.objectContaining({
        available: true,
        question: '天空为什么是蓝的？',
        answer: '🌤️ Scattering.',
        seq: 6,
      }),
      revisions: [
        { version: record.version, at: START, actor: 'rater', rating: 'positive' },
        { version: edited.version, at: START + HOUR, actor: 'rater', rating: 'negative', ...opinion },
      ],
    })
  })

  test('has a preview that is cut between characters, and says so', async () => {
    const { home, record } = await ratedAnswer()
    expect(await home.ratings.exchanges({ ids: [404, record.id], maxChars: 2 })).toMatchObject({
      exchanges: [{ id: record.id, exchange: { question: '天空…', answer: '🌤️…' } }],
    })
  })

  test('can be shown and deleted after its log is gone', async () => {
    const { home, log, record } = await ratedAnswer()
    home.lose(log)

    const { value } = await home.ratings.show({ id: record.id })
    expect(value).toMatchObject({ ...record, exchange: { available: false, reason: 'log-missing' } })
    expect(await home.ratings.delete({ id: record.id })).toEqual({ ok: true, value: { absent: true } })
  })

  test('is not deleted by someone who saw an older version', async () => {
    const { home, log, record } = await ratedAnswer()
    const { version } = await home.rate(log, record.messageId, 'negative')

    const { error } = await home.ratings.delete({ id: record.id, ifVersion: record.version })
    expect(error).toMatchObject({ code: 'version-conflict', current: { version } })
    expect(await listed(home, {}, 'version')).toEqual([version])
  })

  test('once deleted, appears in no list, search, count or export', async () => {
    const { home, log, record } = await ratedAnswer({ note: 'a secret' })
    const rival = new SessionLog({ id: 'rival', cwd: '/code/app' })
    rival.ask('An earlier question').answer('An earlier answer')
    const rivalAnswer = rival.ask('天空为什么是蓝的？').inject('Context').answer('No idea.')
    const kept = await home.rate(rival, rivalAnswer, 'negative')
    const formatsThatShowIt = async () => {
      const found = []
      for (const format of ['jsonl', 'csv', 'stock', 'kto', 'sft', 'dpo']) {
        const { text } = await collectExport(home.ratings.export({ format }))
        if (/secret|Scattering/.test(text)) found.push(format)
      }
      return found
    }
    expect(await formatsThatShowIt()).toHaveLength(6)

    await home.ratings.delete({ id: record.id })

    expect(await formatsThatShowIt()).toEqual([])
    expect(await listed(home, {}, 'id')).toEqual([kept.id])
    expect(await listed(home, { search: 'secret' }, 'id')).toEqual([])
    expect((await home.ratings.stats({ by: 'day' })).groups).toMatchObject([{ total: 1, positive: 0 }])
    expect((await home.service.list({ sessionId: log.id })).value.items).toEqual([])
    const gone = { ok: false, error: { code: 'rating-not-found', id: record.id } }
    expect(await home.ratings.show({ id: record.id })).toEqual(gone)
    expect(await home.ratings.delete({ id: record.id })).toEqual(gone)

    const again = await home.rate(log, record.messageId, 'positive')
    expect((await home.ratings.show({ id: again.id })).value.revisions).toHaveLength(1)
    expect(await home.ratings.show({ id: record.id })).toEqual(gone)
  })
})

test('watch names the sessions that any process changes, and ends when aborted', async () => {
  const home = ratedHome()
  const watching = new AbortController()
  onTestFinished(() => watching.abort())
  const changes = home.ratings.watch(watching.signal)
  expect((await changes.next()).value).toEqual({ sessionIds: [] })

  const log = new SessionLog({ id: 'rated' })
  const { id } = await home.rate(log, log.ask('Why?').answer('Because.'), 'positive')
  expect((await changes.next()).value).toEqual({ sessionIds: ['rated'] })

  await cliJson(home, ['delete', `${id}`])
  expect((await changes.next()).value).toEqual({ sessionIds: ['rated'] })

  await home.seed(variedRatings(1001))
  expect((await changes.next()).value).toEqual({ sessionIds: null })

  const pending = changes.next()
  watching.abort()
  expect((await pending).done).toBe(true)
})
