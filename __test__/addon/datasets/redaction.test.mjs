import { randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { BASH, dataset, run, said } from '../../support/datasets.mjs'
import { collectExport, ratedHome } from '../../support/rated-home.mjs'
import { SessionLog } from '../../support/session-log.mjs'

const newKey = () => `sk-${randomBytes(16).toString('hex')}`
const newPassword = () => `p${randomBytes(6).toString('hex')}9`
const HOME = '/home/alice'

const file = (home, format, options) => collectExport(home.ratings.export({ format, ...options }))

test.each([0, 4])('a secret and the home leave every place in a log of format %i', async (format) => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's', cwd: `${HOME}/shop`, format })]
  const keys = []
  const leak = () => `密钥是${keys[keys.push(newKey()) - 1]}，在 "${HOME}/shop"`
  log.instruct(leak(), [{ ...BASH, description: leak() }])
  log.ask(leak()).inject(leak(), { kind: 'agent-instructions' })
  log.answer('', {
    reasoning: leak(),
    calls: [{ id: 'c', name: 'bash', arguments: JSON.stringify({ a: leak() }) }],
  })
  await home.rate(log, log.toolResult('c', leak()).answer(leak()), 'positive')

  for (const layout of ['sft', 'kto']) {
    const { text, report } = await file(home, layout, { reasoning: true })
    const plain = await file(home, layout, { reasoning: true, noRedact: true })
    const within = (rows) => [HOME, ...keys].filter((value) => rows.includes(value))

    expect([within(text), within(plain.text)]).toEqual([[], [HOME, ...keys]])
    expect(Object.values(report.redacted).toSorted()).toEqual([1, keys.length])
    expect(plain.report.redacted).toBeUndefined()
  }
  const [{ messages }] = (await dataset(home, 'sft')).rows
  expect(JSON.parse(messages[2].tool_calls[0].function.arguments).a).toMatch(
    /^密钥是<\w+>，在 "\/home\/me\/shop"$/,
  )
})

test.each(['kto', 'sft', 'csv'])(
  '%s loses a value that only a later, unrated turn gives away',
  async (format) => {
    const [home, log, password] = [ratedHome(), new SessionLog({ id: 's' }), newPassword()]
    const answer = log.ask(`Try ${password} on Bluebird.`).answer(`I tried ${password}.`)
    run(log.ask('Where is it kept?'), 'cat .env', `DB_PASSWORD=${password}`)
    await home.rate(log, answer, 'positive')

    const { text, report } = await file(home, format, { redact: ['Bluebird'] })
    expect(text).toContain('Try <PASSWORD_1> on <CUSTOM_1>.')
    expect(text).toContain('I tried <PASSWORD_1>.')
    expect(report.redacted).toEqual({ password: 1, custom: 1 })
    expect((await file(home, format, { noRedact: true })).text).toContain(`I tried ${password}.`)
  },
)

test.each(['kto', 'sft'])(
  '%s scans forks as one, so a value that one gives away leaves all',
  async (format) => {
    const [home, parent, password] = [ratedHome(), new SessionLog({ id: 'parent' }), newPassword()]
    parent.ask(`Try ${password}.`).answer('I will.')
    const [early, late] = [parent.fork('early'), parent.fork('late')]
    await home.rate(early, early.ask('Well?').answer('It works.'), 'positive')
    await home.rate(late, run(late.ask('Where is it?'), 'cat .env', `DB_PASSWORD=${password}`), 'negative')

    const { text, report } = await file(home, format, { filter: { session: 'early' } })
    expect(text).toContain('Try <PASSWORD_1>.')
    expect(report.redacted).toEqual({ password: 1 })
    expect((await file(home, format)).report.redacted).toEqual({ password: 1 })
  },
)

async function pair(question, replies) {
  const home = ratedHome()
  for (const [rating, reply] of Object.entries(replies)) {
    const log = new SessionLog({ id: rating })
    await home.rate(log, reply(log.ask(question)), rating)
  }
  return dataset(home, 'dpo')
}

test('a pair loses a value that only its rejected side gives away', async () => {
  const password = newPassword()
  const { rows } = await pair(`Try ${password}.`, {
    positive: (log) => log.answer(`Not ${password}.`),
    negative: (log) => (run(log, 'cat .env', `DB_PASSWORD=${password}`), log.answer('Done.')),
  })
  expect(said([...rows[0].prompt, ...rows[0].chosen])).toEqual(['Try <PASSWORD_1>.', 'Not <PASSWORD_1>.'])
})

test('the two sides of a pair never give one number to two secrets', async () => {
  const reply = (log) => log.answer(`Use ${newKey()}`)
  const [{ chosen, rejected }] = (await pair('Which key?', { positive: reply, negative: reply })).rows

  expect(said([...chosen, ...rejected])).toEqual([
    expect.stringMatching(/_1>$/),
    expect.stringMatching(/_2>$/),
  ])
})
