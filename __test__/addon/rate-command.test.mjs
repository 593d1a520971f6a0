import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { AgentLog, timed } from '../support/agent-log.mjs'
import { cli, cliJson } from '../support/cli.mjs'
import { ratedHome } from '../support/rated-home.mjs'

/** Of the sessions in the command's folder, `work` finished last but for a subagent's, and has begun again. */
function busyHome() {
  const home = ratedHome()
  const session = (id, minutes, cwd = home.scratch) => {
    const log = new AgentLog({ id, cwd })
    for (const minute of minutes) {
      timed(log, minute, () => log.turn(`Ask ${minute}`, [], 'The port is 8080.', { id: `m${minute}` }))
    }
    return log
  }
  const work = session('work', [1, 3]).begin(['user', 'Not finished'])
  work.step('Looking.', [], { id: 'unfinished' })
  const [path, , , child] = [
    work,
    session('old', [2]),
    session('far', [5], '/far'),
    session('child', [4]),
  ].map((log) => home.save(log))
  writeFileSync(child, readFileSync(child, 'utf8').replace('"delegationDepth":0', '"delegationDepth":1'))
  return { home, work, path }
}

const rated = async (home, ...args) => (await cliJson(home, ['rate', ...args]))[0]

test.each([
  [[], 'm3'],
  [['--session', 'old'], 'm2'],
  [['--session', 'child'], 'm4'],
  [['--message', 'm5'], 'm5'],
  [['--message', 'unfinished'], 'unfinished'],
  [['--session', 'work', '--message', 'm1'], 'm1'],
])('`rate up` with %j rates %s', async (args, messageId) => {
  expect(await rated(busyHome().home, 'up', ...args)).toMatchObject({ messageId, rating: 'positive' })
})

test('it says which turn it rated', async () => {
  expect((await cli(busyHome().home, ['rate', 'down', '--rater', 'ci'], { env: { TZ: 'UTC' } })).stdout)
    .toBe(`\
Rating 1 is negative for ci: the turn of 1970-01-01 00:03 in session work.
  Request  Ask 3
  Answer   The port is 8080.
`)
})

test('what is not given stays, and an empty text clears', async () => {
  const { home } = busyHome()
  const opinion = { note: '- wrong', category: 'other', correction: 'It is 9090.' }
  await rated(home, 'down', ...Object.entries(opinion).flatMap(([name, value]) => [`--${name}`, value]))

  expect(await rated(home, 'up')).toMatchObject({ id: 1, rating: 'positive', ...opinion })
  const cleared = await rated(home, 'up', '--note=', '--category=', '--correction=')
  for (const field of Object.keys(opinion)) expect(cleared).not.toHaveProperty(field)
})

test('of a fork’s copies it takes the one that is rated, and else the original', async () => {
  const { home, work } = busyHome()
  const fork = work.fork('fork')
  fork.header.createdAt += 1
  await home.rate(fork, 'm1', 'positive')

  expect(await rated(home, 'down', '--message', 'm1')).toMatchObject({ id: 1, sessionId: 'fork' })
  expect(await rated(home, 'down')).toMatchObject({ sessionId: 'work' })
})

test.each([
  [['--session', 'absent'], 4, /absent/],
  [['--session', 'old', '--message', 'm1'], 4, /old.*m1/],
  [['--session='], 2, /--session/],
  [['--note', ' '], 2, /blank/],
  [['--note', 'x'.repeat(9000)], 2, /9000 bytes/],
])('a mistake rates nothing (%#)', async (args, exitCode, message) => {
  const { home } = busyHome()

  expect(await cli(home, ['rate', 'up', ...args])).toMatchObject({
    exitCode,
    stderr: expect.stringMatching(message),
  })
  expect(await cliJson(home, ['list'])).toEqual([])
})

test('it does not take an older turn when the latest may be in a log that cannot be read', async () => {
  const { home, path } = busyHome()
  appendFileSync(path, 'damage\n')

  expect(await cli(home, ['rate', 'up'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('session work'),
  })
  expect(await cliJson(home, ['list'])).toEqual([])
})

test('the API finds the turn as the command does', async () => {
  const { home } = busyHome()

  expect(await home.ratings.rate({ workspace: home.scratch, rating: 'negative' })).toMatchObject({
    value: { messageId: 'm3' },
  })
  expect(await home.ratings.rate({ workspace: '/empty', rating: 'negative' })).toEqual({
    ok: false,
    error: { code: 'turn-not-found' },
  })
})

test('a correction comes from a file as it was saved, and `show` gives the difference by words', async () => {
  const { home } = busyHome()
  await cliJson(home, ['rate', 'down', '--correction-file', '-'], {
    input: '\uFEFFThe port is 9090.\r\n好\r\n',
  })

  expect((await cli(home, ['show', '1'])).stdout).toContain(
    'Difference\n  The port is [-8080-]{+9090+}.{+\n  好+}\n',
  )
  expect((await home.ratings.show({ id: 1 })).value.correctionDiff).toEqual([
    { change: 'same', text: 'The port is ' },
    { change: 'removed', text: '8080' },
    { change: 'added', text: '9090' },
    { change: 'same', text: '.' },
    { change: 'added', text: '\n好' },
  ])
})
