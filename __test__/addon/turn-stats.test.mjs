import { copyFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { AgentLog } from '../support/agent-log.mjs'
import { cli, cliJson } from '../support/cli.mjs'
import { ratedHome } from '../support/rated-home.mjs'

const calls = (...names) => names.map((name) => ({ name }))
const counts = ({ groups }) => groups.map(({ key, positive, negative }) => [key, positive, negative])

async function homeOfThreeTurns() {
  const [home, log] = [ratedHome(), new AgentLog({ id: 's' })]
  const costing = (inputTokens, model) => ({ usage: { inputTokens, outputTokens: 1 }, model })
  await home.rate(log, log.turn('One', calls('read', 'read', 'edit'), 'A', costing(10, 'big')), 'positive')
  await home.rate(log, log.turn('Two', calls('read'), 'B', costing(30, 'big')), 'negative')
  await home.rate(log, log.turn('Three', [], 'C', { model: 'small' }), 'negative')
  return { home, log }
}

test('by tool, a turn counts once under each tool that it used', async () => {
  const { home } = await homeOfThreeTurns()
  await home.seed([{ sessionId: 'without-a-log' }])
  const stats = await home.ratings.stats({ by: 'tool' })

  expect(counts(stats)).toEqual([
    ['read', 1, 1],
    [undefined, 0, 1],
    ['edit', 1, 0],
  ])
  expect(stats).toMatchObject({ positive: 2, negative: 2, unread: 1 })
  expect((await cli(home, ['stats', '--by', 'tool'])).stderr).toContain('1 rating left out')
})

test('a group has the medians of what its turns cost, as far as that is known', async () => {
  const { home } = await homeOfThreeTurns()

  expect((await home.ratings.stats({ by: 'model' })).groups.map(({ median }) => median)).toEqual([
    { steps: 2, tokens: 42, inputTokens: 40, outputTokens: 2, seconds: 0.006 },
    { steps: 1, seconds: 0.003 },
  ])
  expect((await cli(home, ['stats'])).stdout).toMatch(
    /STEPS +TOKENS +SECONDS\nbig .* 2 +42 +0.0\nsmall .* 1 +- +0.0\n/,
  )
})

describe('a fork’s copy of an answer', () => {
  async function forked(...ratings) {
    const [home, log] = [ratedHome(), new AgentLog({ id: 's0' })]
    const answer = log.turn('Go.', calls('read'), 'Done.')
    for (const [index, rating] of ratings.entries()) await home.rate(log.fork(`s${index}`), answer, rating)
    return home
  }

  test.each(['model', 'category', 'workspace', 'tool', 'day', 'week'])('counts once by %s', async (by) => {
    const home = await forked('positive', 'positive', 'positive')

    expect(await home.ratings.stats({ by })).toMatchObject({
      groups: [{ total: 1 }],
      copies: 2,
      conflicting: 0,
    })
  })

  test.each([{}, { rating: 'positive' }, { session: 's1' }])(
    'that is rated both ways counts for neither side, with the filter %j',
    async (filter) => {
      const home = await forked('positive', 'negative', 'positive')

      expect(await home.ratings.stats({ by: 'model', filter })).toMatchObject({ groups: [], conflicting: 1 })
      expect((await cli(home, ['stats'])).stderr).toContain('1 answer rated both ways')
    },
  )

  test('is not taken for another answer with the same id', async () => {
    const home = ratedHome()
    for (const id of ['a', 'b']) {
      const log = new AgentLog({ id })
      await home.rate(log, log.turn(`Ask ${id}`, [], 'Done.', { id: 'm' }), 'positive')
    }

    expect(await home.ratings.stats({ by: 'model' })).toMatchObject({ positive: 2, copies: 0 })
  })
})

describe('with several raters', () => {
  /** Each item names who liked and who disliked one answer; `me` is the owner. */
  async function judged(...answers) {
    const [home, log] = [ratedHome(), new AgentLog({ id: 's' })]
    for (const raters of answers) {
      const messageId = log.turn('Go.', calls('read'), 'Done.')
      home.save(log)
      for (const [rating, names] of Object.entries(raters)) {
        for (const name of names) {
          await home.ratings.rate({ sessionId: 's', messageId, rating, rater: name === 'me' ? '' : name })
        }
      }
    }
    return { home, log }
  }
  const ANSWERS = [
    { negative: ['me'], positive: ['ci', 'ada'] },
    { positive: ['me', 'ci'] },
    { negative: ['ci', 'ada'], positive: ['bo'] },
    { negative: ['ci'], positive: ['ada'] },
  ]

  test('each answer counts once, by its verdict, and ties are reported', async () => {
    const { home } = await judged(...ANSWERS)
    const stats = (filter) => home.ratings.stats({ by: 'tool', filter })

    expect(await stats()).toMatchObject({
      groups: [{ positive: 1, negative: 2 }],
      ties: 1,
      copies: 0,
      conflicting: 0,
    })
    expect(await stats({ rating: 'positive' })).toMatchObject({ positive: 1, conflicting: 0 })
    expect(await stats({ rater: 'ci' })).toMatchObject({ positive: 2, negative: 2, ties: 0 })
    expect((await cli(home, ['stats'])).stderr).toContain('1 answer had no verdict')
  })

  test('by rater, each has all their ratings, and how often they agree with the owner', async () => {
    const { home } = await judged(...ANSWERS)
    const { groups } = await home.ratings.stats({ by: 'rater' })

    expect(groups.map(({ key, total, agreement }) => [key, total, agreement])).toEqual([
      ['ci', 4, { agreed: 1, compared: 2 }],
      ['ada', 3, { agreed: 0, compared: 1 }],
      [undefined, 2, undefined],
      ['bo', 1, undefined],
    ])
    expect((await cli(home, ['stats', '--by', 'rater'])).stdout).toMatch(
      /\nci .* 1 of 2 \(50%\) [^]*\n\(you\) /,
    )
  })

  test('the owner’s rating of a fork’s copy overrules the others’ of the original', async () => {
    const { home, log } = await judged({ positive: ['ci'] })
    await home.rate(log.fork('fork'), (await home.ratings.list()).ratings[0].messageId, 'negative')

    expect(await home.ratings.stats({ by: 'model' })).toMatchObject({
      positive: 0,
      negative: 1,
      conflicting: 0,
    })
    expect((await home.ratings.stats({ by: 'model', filter: { rating: 'positive' } })).groups).toEqual([])
  })

  test('every rating of an answer has its turn', async () => {
    const { home } = await judged(ANSWERS[0])

    for (const filter of [{ mentions: 'go.' }, { tool: 'read' }, { mentions: 'go.' }]) {
      expect((await home.ratings.list({ filter })).ratings).toHaveLength(3)
    }
  })
})

describe('the facts of a turn', () => {
  const toolsOf = async (home, ...args) =>
    (await cliJson(home, ['stats', '--by', 'tool', ...args])).map(({ key }) => key)

  test('once stored, let stats open no log, and outlive it', async () => {
    const { home, log } = await homeOfThreeTurns()
    const before = await home.ratings.stats({ by: 'tool' })
    // Were the log opened, these would be found gone.
    home.save(new AgentLog({ id: 's' }))
    expect(await home.ratings.stats({ by: 'tool' })).toEqual(before)

    home.lose(log)
    expect((await home.ratings.list({ filter: { tool: 'edit' } })).ratings).toHaveLength(1)
  })

  test('are read again while the turn is not over', async () => {
    const [home, log] = [ratedHome(), new AgentLog({ id: 's' }).begin(['user', 'Go.'])]
    await home.rate(log, log.step('Done.'), 'positive')
    const seconds = async () => (await home.ratings.stats({ by: 'model' })).groups[0].median.seconds

    expect(await seconds()).toBe(0.002)
    home.save(log.end('completed', { time: 9001 }))
    expect(await seconds()).toBe(9)
  })

  test('hold no text of the conversation, and are erased with the rating', async () => {
    const [home, log] = [ratedHome(), new AgentLog({ id: 's' })]
    const call = { name: 'a_rare_tool', input: { path: 'private' }, output: 'private' }
    await home.rate(log, log.turn('private', [call], 'private'), 'positive')
    await home.close()

    expect(await toolsOf(home)).toEqual(['a_rare_tool'])
    expect(readFileSync(home.database, 'latin1')).toContain('a_rare_tool')
    expect(readFileSync(home.database, 'latin1')).not.toContain('private')
    await cliJson(home, ['delete', '1'])
    expect(readFileSync(home.database, 'latin1')).not.toContain('a_rare_tool')
  })

  test('are never stored in a database that is named, which still gives the right answers', async () => {
    const { home } = await homeOfThreeTurns()
    await home.close()
    const copy = join(home.scratch, 'copy.sqlite3')
    copyFileSync(home.database, copy)
    const before = readFileSync(copy)

    expect(await toolsOf(home, '--database', copy)).toEqual(['read', undefined, 'edit'])
    for (const args of [
      ['show', '1'],
      ['list', '--tool', 'edit'],
      ['export', '--format', 'csv'],
    ]) {
      expect((await cli(home, [...args, '--database', copy])).stdout).toContain('One')
    }
    expect(readFileSync(copy).equals(before)).toBe(true)
  })
})
