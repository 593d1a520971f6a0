import { rmSync, writeFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { MessageFeedbackService } from '../../dist/index.js'
import { AgentLog } from '../support/agent-log.mjs'
import { cli, parseLines } from '../support/cli.mjs'
import { writeLog } from '../support/log-files.mjs'
import { collectExport, ratedHome } from '../support/rated-home.mjs'

// Few and awkward, so that searches often hit: JSON escapes them, or has them as keys of its own.
const PIECES = ['a', 'É', 'é', '错', '"', '\\', '/', '\n', ' ', ':', 'u00', 'text', 'path', '😀', '.*']
const TOOLS = ['read', 'edit', 'bash']

const anyText = (maxLength) =>
  fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength }).map((pieces) => pieces.join(''))
const maybe = (value) => fc.option(value, { nil: undefined, freq: 2 })
const anyTurn = fc.record({
  request: anyText(5),
  steer: maybe(anyText(3)),
  calls: fc.array(fc.record({ name: fc.constantFrom(...TOOLS), value: anyText(5), escaped: fc.boolean() }), {
    maxLength: 2,
  }),
  answer: anyText(5),
  unseen: anyText(8),
  note: maybe(anyText(2).map((text) => `n${text}`)),
})
const anyChange = fc.oneof(
  fc.record({ kind: fc.constant('grow') }),
  fc.record({ kind: fc.constant('migrate') }),
  fc.record({ kind: fc.constant('rewrite'), at: fc.nat(), turn: anyTurn }),
  fc.record({ kind: fc.constant('drop'), at: fc.nat() }),
)
const anyFilter = fc.oneof(
  fc.record({ mentions: anyText(2) }),
  fc.record({ tool: fc.constantFrom(...TOOLS) }),
  fc.record({ mentions: anyText(1), tool: fc.constantFrom(...TOOLS) }),
)

/** As a model may write it, with every escape that JSON allows. */
const overEscaped = (json) =>
  json
    .replaceAll('/', '\\/')
    .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)

/** The last turn is left open after its first step, which is the rated one, unless the log has `grown`. */
function logOf({ id, format, turns, grown }) {
  const log = new AgentLog({ id, format })
  for (const [index, turn] of turns.entries()) {
    if (!turn) continue
    log.begin(['user', turn.request], ['runtime-context', turn.unseen])
    if (turn.steer) {
      log.step(turn.unseen)
      log.say('user', turn.steer)
    }
    const calls = turn.calls.map(({ name, value, escaped }) => {
      const json = JSON.stringify({ path: [{ text: value }] })
      return { name, input: escaped ? overEscaped(json) : json, output: turn.unseen }
    })
    log.step(turn.answer, calls, { id: `answer-${index}`, reasoning: turn.unseen })
    if (index < turns.length - 1 || grown) log.end()
  }
  if (grown) log.turn('a', [{ name: 'read' }], 'a')
  return log
}

/** What a reader of the whole conversation would say of each rating. */
function plainScan(session, notes, { mentions, tool }) {
  const has = (text) => text?.toLowerCase().includes(mentions.toLowerCase())
  return session.turns.map((turn, index) => {
    if (tool && !turn) return 'unsearched'
    if (tool && !turn.calls.some(({ name }) => name === tool)) return false
    if (!mentions) return true
    if (has(notes[index])) return 'note'
    if (!turn) return 'unsearched'
    if (has(turn.request) || has(turn.steer)) return 'request'
    return has(turn.answer) ? 'answer' : turn.calls.some(({ value }) => has(value)) && 'arguments'
  })
}

test('`mentions` and `tool` equal a plain scan, while a log grows, is rewritten and is migrated', async () => {
  const home = ratedHome()
  const outcomes = new Set()
  let sessions = 0

  async function expectPlainScan(session, notes, filter) {
    const expected = plainScan(session, notes, filter)
    const found = expected.map(() => false)
    let [cursor, unsearched] = [undefined, 0]
    do {
      const page = await home.ratings.list({ filter: { ...filter, session: session.id }, limit: 2, cursor })
      for (const { messageId, match } of page.ratings) found[messageId.split('-')[1]] = match?.place ?? true
      ;[cursor, unsearched] = [page.next, unsearched + (page.unsearched ?? 0)]
    } while (cursor)

    expect(found).toEqual(expected.map((outcome) => outcome !== 'unsearched' && outcome))
    expect(unsearched).toBe(expected.filter((outcome) => outcome === 'unsearched').length)
    for (const outcome of expected) outcomes.add(outcome)
  }

  const agrees = async (turns, changes, filters) => {
    const session = { id: `s${++sessions}`, format: 0, turns: [...turns], grown: false }
    const notes = turns.map(({ note }) => note)
    for (const [index, note] of notes.entries()) {
      await home.rate(logOf(session), `answer-${index}`, 'positive', { note })
    }
    for (const { kind, at, turn } of [{}, ...changes]) {
      if (kind === 'grow') session.grown = true
      if (kind === 'migrate') session.format = session.format === 0 ? 3 : 4
      if (at !== undefined) session.turns[at % turns.length] = turn
      home.save(logOf(session))
      for (const filter of filters) await expectPlainScan(session, notes, filter)
    }
  }
  const [turns, changes, filters] = [anyTurn, anyChange, anyFilter].map((item) =>
    fc.array(item, { minLength: 1, maxLength: 5 }),
  )
  await fc.assert(fc.property(turns, changes, filters, agrees), { seed: 12, numRuns: 60 })
  expect(outcomes).toEqual(new Set([true, false, 'note', 'request', 'answer', 'arguments', 'unsearched']))
})

async function homeWithTwoTurns() {
  const [home, log, lost] = [ratedHome(), new AgentLog({ id: 's' }), new AgentLog({ id: 'lost' })]
  const command = `${'a'.repeat(100)} C:\\Users\\"me" ${'z'.repeat(200)}`
  await home.rate(log, log.turn('Go.', [{ name: 'bash', input: { command } }], 'Done.'), 'negative')
  await home.rate(log, log.turn('Again.', [], 'No.'), 'positive')
  await home.rate(lost, lost.turn('Go.', [], 'Done.'), 'positive')
  home.lose(lost)
  return home
}

test('a match says where it is, with a little of the text around it', async () => {
  const { ratings } = await (await homeWithTwoTurns()).ratings.list({ filter: { mentions: 'c:\\users\\"' } })

  expect(ratings.map(({ match }) => match)).toEqual([
    {
      place: 'arguments',
      tool: 'bash',
      before: `…${'a'.repeat(23)} `,
      text: 'C:\\Users\\"',
      after: `me" ${'z'.repeat(116)}…`,
    },
  ])
})

test.each(['--mentions=go.', '--tool=bash'])(
  'every command takes %s, and counts what it could not search',
  async (flag) => {
    const home = await homeWithTwoTurns()

    for (const [command, row] of Object.entries({
      list: { id: 1 },
      stats: { total: 1 },
      export: { id: 1 },
    })) {
      const { stdout, stderr } = await cli(home, [command, flag, '--json'])
      expect(parseLines(stdout), command).toMatchObject([row])
      expect(parseLines(stderr), command).toContainEqual(expect.objectContaining({ unsearched: 1 }))
      expect((await cli(home, [command, flag])).stderr, command).toContain('1 rating could not be searched')
    }
    const { report } = await collectExport(
      home.ratings.export({ format: 'sft', filter: { mentions: 'again' } }),
    )
    expect(report).toMatchObject({ rows: 1, unsearched: 1 })
  },
)

test('pages of a search go on past any number of ratings that do not match', async () => {
  const home = ratedHome()
  const turns = Array.from({ length: 2100 }, (_, index) => ({
    messageId: `answer-${index + 1}`,
    answer: index % 1000 === 0 ? 'A needle' : 'Hay',
  }))
  writeLog(home, { id: 'session', createdAt: 0, turns })
  await home.seed(turns.map(() => ({ workspace: '/project' })))

  const first = await home.ratings.list({ filter: { mentions: 'needle' }, limit: 2 })
  const second = await home.ratings.list({ filter: { mentions: 'needle' }, limit: 2, cursor: first.next })
  expect([first, second].map(({ ratings }) => ratings.map(({ id }) => id))).toEqual([[2001, 1001], [1]])
  expect(second.next).toBeUndefined()
})

test('a damaged log is not searched, and is again once it is repaired', async () => {
  const [home, log] = [ratedHome(), new AgentLog({ id: 's' })]
  await home.rate(log, log.turn('Go.', [{ name: 'bash' }], 'Done.'), 'negative')
  const path = home.save(log)
  writeFileSync(path, 'damage\n')

  for (const filter of [{ mentions: 'go' }, { tool: 'bash' }]) {
    expect(await home.ratings.list({ filter })).toEqual({ ratings: [], unsearched: 1 })
  }
  rmSync(path)
  home.save(log)
  expect((await home.ratings.list({ filter: { mentions: 'go', tool: 'bash' } })).ratings).toHaveLength(1)
})

test.each(['list', 'stats'])(
  'aborting `%s` ends its search, even while the host is reading',
  async (method) => {
    const [home, stop, reason] = [
      await homeWithTwoTurns(),
      new AbortController(),
      new Error('No longer wanted'),
    ]
    let reads = 0
    const read = () => {
      reads += 1
      stop.abort(reason)
      return new Promise(() => {})
    }
    const host = { locate: async () => null, flush: async () => 'not-live', read }
    const service = new MessageFeedbackService({ path: home.database, maxNoteBytes: 99, host })
    onTestFinished(() => service.close())
    const request = { filter: { mentions: 'nowhere' }, ...(method === 'stats' && { by: 'model' }) }

    await expect(service.ratings[method](request, stop.signal)).rejects.toBe(reason)
    await expect(service.ratings[method](request, stop.signal)).rejects.toBe(reason)
    expect(reads).toBe(1)
    expect((await service.ratings.list()).ratings).toHaveLength(3)
  },
)
