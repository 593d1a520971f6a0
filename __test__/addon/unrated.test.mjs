import { utimesSync, writeFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { AgentLog, timed } from '../support/agent-log.mjs'
import { cli, cliJson } from '../support/cli.mjs'
import { ratedHome } from '../support/rated-home.mjs'

const questions = ({ turns }) => turns.map(({ exchange }) => exchange.question)

/** Saves a log as if it had last been written at its last event. */
function save(home, log) {
  const path = home.save(log)
  utimesSync(path, new Date(), new Date(log.events.at(-1).time))
  return path
}

function finish(log, minute, request, { calls = [], ...options } = {}) {
  return timed(log, minute, () => log.turn(request, calls, 'Done.', options))
}

test('pages give each unrated turn once and newest first, whatever is forked, rated or unfinished', async () => {
  const anyStep = fc.record({
    action: fc.constantFrom('turn', 'turn', 'turn', 'rate', 'fork', 'new'),
    at: fc.nat(),
    minutes: fc.nat(1),
  })
  const agrees = async (steps, limit) => {
    const home = ratedHome()
    const newLog = (id) => ({ log: new AgentLog({ id: `s${id}`, createdAt: id }), turns: [] })
    const [sessions, unrated] = [[newLog(0)], new Map()]
    let minute = 0
    for (const { action, at, minutes } of steps) {
      const { log, turns } = sessions[at % sessions.length]
      if (action === 'new') sessions.push(newLog(sessions.length))
      if (action === 'fork') {
        const fork = { ...newLog(sessions.length), turns: [...turns] }
        fork.log.events = [...log.events]
        sessions.push(fork)
      }
      if (action === 'turn') {
        turns.push(finish(log, (minute += minutes), 'Go.'))
        unrated.set(turns.at(-1), { sessionId: log.id, finishedAt: minute * 60_000 })
      }
      if (action === 'rate' && turns.length > 0) {
        await home.rate(log, turns[at % turns.length], 'positive')
        unrated.delete(turns[at % turns.length])
      }
    }
    for (const { log } of sessions) {
      timed(log, minute, () => log.begin(['user', 'Still at work']).step('Wait.'))
      save(home, log)
    }

    const given = []
    for (let cursor; ;) {
      const page = await home.ratings.unrated({ limit, cursor })
      given.push(...page.turns)
      if (!(cursor = page.next)) break
    }
    await home.close()
    const times = given.map(({ finishedAt }) => finishedAt)
    expect(times).toEqual(times.toSorted((a, b) => b - a))
    expect(given).toHaveLength(unrated.size)
    expect(
      new Map(given.map(({ messageId, sessionId, finishedAt }) => [messageId, { sessionId, finishedAt }])),
    ).toEqual(unrated)
  }
  const steps = fc.array(anyStep, { minLength: 5, maxLength: 20 })
  await fc.assert(fc.property(steps, fc.integer({ min: 1, max: 4 }), agrees), { seed: 15, numRuns: 40 })
})

function homeOfThreeSessions() {
  const home = ratedHome()
  const [one, two, three] = ['/a', '/a', '/b'].map((cwd, index) => new AgentLog({ id: `s${index + 1}`, cwd }))
  finish(one, 1, 'First', { model: 'big', calls: [{ name: 'read', input: { file_path: 'notes.txt' } }] })
  finish(two, 2, 'Second', { provider: 'other', id: 'second' })
  finish(three, 3, 'Third')
  finish(one, 4, 'Fourth', { id: 'fourth' })
  const paths = [one, two, three].map((log) => save(home, log))
  return { home, paths }
}

test.each([
  [{}, ['Fourth', 'Third', 'Second', 'First']],
  [{ model: 'big' }, ['First']],
  [{ provider: 'other' }, ['Second']],
  [{ workspace: '/b' }, ['Third']],
  [{ session: 's1' }, ['Fourth', 'First']],
  [{ since: '1970-01-01T00:02Z', until: '1970-01-01T00:03Z' }, ['Third', 'Second']],
  [{ tool: 'read' }, ['First']],
  [{ mentions: 'NOTES.txt' }, ['First']],
])('the filter %j gives %j', async (filter, expected) => {
  expect(questions(await homeOfThreeSessions().home.ratings.unrated({ filter }))).toEqual(expected)
})

test('a filter that needs a rating is refused', async () => {
  await expect(ratedHome().ratings.unrated({ filter: { rating: 'negative' } })).rejects.toThrow(
    /filter: .*only/,
  )
})

test('a log that is too old for the page is not read, and one that cannot be read is counted', async () => {
  const { home, paths } = homeOfThreeSessions()
  writeFileSync(paths[1], 'damage\n')
  utimesSync(paths[1], 120, 120)

  expect(await home.ratings.unrated({ limit: 1 })).not.toHaveProperty('unread')
  expect(await home.ratings.unrated()).toMatchObject({ turns: { length: 3 }, unread: 1 })
})

test('each rater has a queue of their own', async () => {
  const { home } = homeOfThreeSessions()
  await home.ratings.rate({ messageId: 'fourth', rating: 'positive', rater: 'ci' })
  await home.ratings.rate({ messageId: 'second', rating: 'positive' })

  expect(questions(await home.ratings.unrated())).toEqual(['Fourth', 'Third', 'First'])
  expect(questions(await home.ratings.unrated({ filter: { rater: 'ci' } }))).toEqual([
    'Third',
    'Second',
    'First',
  ])
})

test('a turn can come whole, also from a host whose logs are no files', async () => {
  const request = { filter: { session: 's1', tool: 'read' }, whole: true }
  const { home } = homeOfThreeSessions()
  const page = await home.ratings.unrated(request)

  expect(page.turns).toMatchObject([
    {
      model: 'big',
      workspace: '/a',
      exchange: { turn: { items: [{ text: 'First' }, { argument: 'notes.txt' }] } },
    },
  ])
  expect(await home.service.ratings.unrated(request)).toEqual(page)
})

test('`list --unrated` gives the id to rate each by, and goes on from a cursor', async () => {
  const { home } = homeOfThreeSessions()
  const { stdout, stderr } = await cli(home, ['list', '--unrated', '-n', '1', '--time-zone', 'UTC'])

  expect(stdout).toMatch(/^FINISHED +MODEL +MESSAGE\n1970-01-01 00:04 +test-model +fourth +\[> Fourth\]\n$/)
  const rest = await cliJson(home, [
    'list',
    '--unrated',
    '--all',
    '--cursor',
    stderr.match(/--cursor (\S+),/)[1],
  ])
  expect(questions({ turns: rest })).toEqual(['Third', 'Second', 'First'])
})
