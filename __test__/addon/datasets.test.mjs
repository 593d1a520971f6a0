import { appendFileSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { parseLines } from '../support/cli.mjs'
import { collectExport, ratedHome } from '../support/rated-home.mjs'
import { SessionLog } from '../support/session-log.mjs'

const BASH = { name: 'bash', description: 'Runs a command', parameters: { type: 'object' } }
const TOOLS = [{ type: 'function', function: BASH }]
const LS = { id: 'call-1', name: 'bash', arguments: '{"command":\n"ls"}' }
const IMAGE = [{ type: 'image', attachment: { id: 'picture' } }]

const system = (content) => ({ role: 'system', content })
const user = (content) => ({ role: 'user', content })
const assistant = (content, fields) => ({ role: 'assistant', content, ...fields })
const calling = (args) => ({
  tool_calls: [{ type: 'function', id: LS.id, function: { name: 'bash', arguments: args } }],
})
const said = (messages) => messages.map(({ content }) => content)

/** Gives the rows, and the ids left out by reason. Reading the files and asking the host must agree. */
async function dataset(home, format, options) {
  const file = await collectExport(home.ratings.export({ format, ...options }))
  expect(await collectExport(home.service.ratings.export({ format, ...options }))).toEqual(file)
  return summary(file)
}

function summary({ text, report }) {
  const rows = parseLines(text)
  expect(report.rows).toBe(rows.length)
  const leftOut = report.skipped.map(({ reason, examples }) => [reason, examples.map(({ id }) => id)])
  return { rows, leftOut: Object.fromEntries(leftOut) }
}

describe.each([0, 2, 3, 4])('from a log of format %i', (format) => {
  const newLog = () => new SessionLog({ id: 's', format })

  async function withToolTurn(rating = 'positive') {
    const [home, log] = [ratedHome(), newLog()]
    log.instruct('Be brief.', [BASH]).ask('你好').answer('你好！', { reasoning: 'A greeting.' })
    log.ask('List the files.').answer('', { calls: [LS] })
    const answer = log.toolResult(LS.id, 'a.txt').answer('One file.', { reasoning: 'Count them.' })
    log.ask('A later question').answer('A later answer')
    await home.rate(log, answer, rating, { note: 'A note, which is not for training' })
    return home
  }

  test.each([
    ['positive', true],
    ['negative', false],
  ])('kto labels a %s answer %s, after all that came before it', async (rating, label) => {
    const { rows } = await dataset(await withToolTurn(rating), 'kto')
    const prompt = [
      system('Be brief.'),
      user('你好'),
      assistant('你好！'),
      user('List the files.'),
      assistant('', calling({ command: 'ls' })),
      { role: 'tool', content: 'a.txt', tool_call_id: LS.id, name: 'bash' },
    ]
    expect(rows).toEqual([{ prompt, completion: [assistant('One file.')], label, tools: TOOLS }])
  })

  test("sft is in OpenAI's layout, and gives weight to the rated answer alone", async () => {
    const { rows } = await dataset(await withToolTurn(), 'sft')
    const messages = [
      system('Be brief.'),
      user('你好'),
      assistant('你好！', { weight: 0 }),
      user('List the files.'),
      assistant('', { ...calling(LS.arguments), weight: 0 }),
      { role: 'tool', content: 'a.txt', tool_call_id: LS.id },
      assistant('One file.', { weight: 1 }),
    ]
    expect(rows).toEqual([{ messages, tools: TOOLS }])
  })

  test('`turns` keeps whole turns and the system prompt', async () => {
    const home = await withToolTurn()
    const prompt = async (turns) => said((await dataset(home, 'kto', { turns })).rows[0].prompt)

    expect(await prompt(1)).toEqual(['Be brief.', 'List the files.', '', 'a.txt'])
    expect(await prompt(2)).toEqual(['Be brief.', '你好', '你好！', 'List the files.', '', 'a.txt'])
    expect(await prompt(99)).toEqual(await prompt(2))
  })

  test('reasoning and arguments as text are there when asked for', async () => {
    const { rows } = await dataset(await withToolTurn(), 'kto', { reasoning: true, toolArguments: 'string' })

    expect(rows[0].prompt[2]).toEqual(assistant('你好！', { reasoning_content: 'A greeting.' }))
    expect(rows[0].prompt[4]).toEqual(assistant('', calling(LS.arguments)))
    expect(rows[0].completion).toEqual([assistant('One file.', { reasoning_content: 'Count them.' })])
  })

  test('each answer has the system prompt and the tools that were in force for it', async () => {
    const [home, log] = [ratedHome(), newLog()]
    await home.rate(log, log.instruct('Old.', [BASH]).ask('One?').answer('1'), 'positive')
    await home.rate(log, log.instruct('New.').ask('Two?').answer('2'), 'positive')

    const [first, second] = (await dataset(home, 'sft')).rows
    expect([said(first.messages), first.tools]).toEqual([['Old.', 'One?', '1'], TOOLS])
    expect([said(second.messages), second.tools]).toEqual([['New.', 'One?', '1', 'Two?', '2'], undefined])
  })

  test('a system prompt that was removed is not exported', async () => {
    const [home, log] = [ratedHome(), newLog()]
    log.instruct('Old.')
    const surfaceOp = { op: 'replace', startSeq: 0, endSeq: 0 }
    if (log.format < 3) log.instruct(undefined)
    else log.append('system/message', { message: { id: 'blank', content: [] } }, { surfaceOp })
    await home.rate(log, log.ask('One?').answer('1'), 'positive')

    expect(said((await dataset(home, 'sft')).rows[0].messages)).toEqual(['One?', '1'])
  })

  test('a compacted conversation is exported as the user saw it, without the summary', async () => {
    const [home, log] = [ratedHome(), newLog()]
    log.ask('One?').answer('1')
    log.inject('A summary', { kind: 'compaction' }, { op: 'replace', startSeq: 1, endSeq: 2 })
    await home.rate(log, log.ask('Two?').answer('2'), 'positive')

    expect(said((await dataset(home, 'sft')).rows[0].messages)).toEqual(['One?', '1', 'Two?', '2'])
  })

  test.each([
    ['an image in the question', (log) => log.ask(IMAGE).answer('A cat.')],
    [
      "an image in a tool's result",
      (log) => (log.ask('Look.').answer('', { calls: [LS] }), log.toolResult(LS.id, IMAGE).answer('A cat.')),
    ],
    ['only reasoning', (log) => log.ask('Think.').answer('', { reasoning: 'Hmm.' })],
    ['broken arguments', (log) => log.ask('Go.').answer('', { calls: [{ ...LS, arguments: '{"comm' }] })],
    ['no question', (log) => log.answer('Unasked.')],
    ['an interrupted answer', (log) => log.ask('Why?').answer('The reason is th', { interrupted: true })],
  ])('a rating with %s is reported, never cut to fit', async (_, converse) => {
    const [home, log] = [ratedHome(), newLog()]
    const { id } = await home.rate(log, converse(log), 'positive')

    expect(await dataset(home, 'kto')).toEqual({ rows: [], leftOut: { 'unsupported-content': [id] } })
  })
})

test('`turns` rescues an answer from an image earlier in its session', async () => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
  log.ask(IMAGE).answer('A cat.')
  await home.rate(log, log.ask('And in French?').answer('Un chat.'), 'positive')

  expect((await dataset(home, 'kto')).rows).toEqual([])
  expect((await dataset(home, 'kto', { turns: 1 })).rows).toMatchObject([
    { prompt: [user('And in French?')] },
  ])
})

test('half a character in a log becomes U+FFFD, which any JSON reader takes', async () => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
  await home.rate(log, log.ask('cut \ud83d').answer('line\u2028break\0'), 'positive')

  expect(said((await dataset(home, 'sft')).rows[0].messages)).toEqual(['cut \ufffd', 'line\u2028break\0'])
})

describe('forks', () => {
  function forked(...ids) {
    const parent = new SessionLog({ id: 'parent' }).instruct('Be brief.', [BASH])
    const shared = parent.ask('Hello').answer('Hi')
    return { home: ratedHome(), shared, logs: [parent, ...ids.map((id) => parent.fork(id))] }
  }
  const pairs = (rows) => rows.map(({ chosen, rejected }) => `${said(chosen)} > ${said(rejected)}`)

  test.each(['kto', 'sft'])('an answer liked in a session and in its fork is one %s row', async (format) => {
    const { home, shared, logs } = forked('fork')
    await home.rate(logs[0], shared, 'positive')
    const copy = await home.rate(logs[1], shared, 'positive')

    const { rows, leftOut } = await dataset(home, format)
    expect([rows.length, leftOut]).toEqual([1, { duplicate: [copy.id] }])
  })

  test.each(['kto', 'sft', 'dpo'])('opposite ratings of one answer are reported by %s', async (format) => {
    const { home, shared, logs } = forked('fork')
    await home.rate(logs[0], shared, 'positive')
    await home.rate(logs[1], shared, 'negative')

    expect(await dataset(home, format)).toEqual({ rows: [], leftOut: { contradictory: [1, 2] } })
  })

  test('sessions that share a message id but not its conversation each give a row', async () => {
    const home = ratedHome()
    for (const log of [new SessionLog({ id: 'a' }), new SessionLog({ id: 'b' })]) {
      await home.rate(log, log.ask(`Who is ${log.id}?`).answer('Me.', { id: 'same' }), 'positive')
    }
    expect((await dataset(home, 'kto')).rows).toHaveLength(2)
  })

  test('dpo compares whole replies to one prompt, tool calls included', async () => {
    const { home, logs } = forked('fork')
    await home.rate(logs[0], logs[0].ask('Files?').answer('No idea.'), 'negative')
    logs[1].ask('Files?').answer('', { calls: [LS] })
    await home.rate(logs[1], logs[1].toolResult(LS.id, 'a.txt').answer('One.'), 'positive')

    const result = { role: 'tool', content: 'a.txt', tool_call_id: LS.id, name: 'bash' }
    expect((await dataset(home, 'dpo')).rows).toEqual([
      {
        prompt: [system('Be brief.'), user('Hello'), assistant('Hi'), user('Files?')],
        chosen: [assistant('', calling({ command: 'ls' })), result, assistant('One.')],
        rejected: [assistant('No idea.')],
        tools: TOOLS,
      },
    ])
  })

  test('dpo pairs every liked reply with every disliked one, and accounts for the rest', async () => {
    const { home, logs } = forked('b', 'c', 'd', 'e')
    for (const [index, log] of logs.slice(0, 4).entries()) {
      await home.rate(log, log.ask('Pick.').answer(`${index}`), index % 2 ? 'negative' : 'positive')
    }
    const other = await home.rate(logs[4], logs[4].ask('Another question.').answer('4'), 'negative')

    const { rows, leftOut } = await dataset(home, 'dpo')
    expect(pairs(rows).toSorted()).toEqual(['0 > 1', '0 > 3', '2 > 1', '2 > 3'])
    expect(leftOut).toEqual({ unpaired: [other.id] })
  })

  test('dpo pairs replies to one question although the harness told each another time', async () => {
    const { home, logs } = forked('fork')
    const ask = (log, time) => log.ask('Pick.').inject(`It is ${time}.`, { kind: 'time-context' })
    await home.rate(logs[0], ask(logs[0], '09:00').answer('Bad'), 'negative')
    await home.rate(logs[1], ask(logs[1], '09:15').answer('Good'), 'positive')

    expect(pairs((await dataset(home, 'dpo')).rows)).toEqual(['Good > Bad'])
  })

  test('dpo never prefers words to themselves', async () => {
    const { home, logs } = forked('fork')
    await home.rate(logs[0], logs[0].ask('Pick.').answer('Same'), 'positive')
    await home.rate(logs[1], logs[1].ask('Pick.').answer('Same'), 'negative')

    const { rows, leftOut } = await dataset(home, 'dpo')
    expect([rows, leftOut.contradictory.toSorted()]).toEqual([[], [1, 2]])
  })

  test('`turns` does not make a pair of answers whose earlier turns differ', async () => {
    const { home, logs } = forked('fork')
    for (const [index, log] of logs.entries()) {
      log.ask(`Remember ${index}.`).answer('Done.')
      await home.rate(log, log.ask('What was it?').answer(`${index}`), index ? 'negative' : 'positive')
    }
    expect((await dataset(home, 'dpo', { turns: 1 })).rows).toEqual([])
  })
})

describe('the report', () => {
  test('gives the reason for each rating that has no row, and the others are exported', async () => {
    const home = ratedHome()
    const rated = async (id, rating = 'positive') => {
      const log = new SessionLog({ id })
      return { log, ...(await home.rate(log, log.ask('Why?').answer(id), rating)) }
    }
    const [lost, reused, damaged, torn, rewritten, disliked] = [
      await rated('lost'),
      await rated('reused'),
      await rated('damaged'),
      await rated('torn'),
      await rated('rewritten'),
      await rated('disliked', 'negative'),
    ]
    await rated('sound')
    home.lose(lost.log)
    home.save(new SessionLog({ id: 'reused', createdAt: 2 }))
    writeFileSync(home.save(damaged.log), 'not a log\n')
    appendFileSync(home.save(new SessionLog({ id: 'torn' })), '{"type":"turn/st')
    home.save(new SessionLog({ id: 'rewritten' }))

    const file = await collectExport(home.ratings.export({ format: 'sft' }))
    expect(file.report.ratings).toBe(7)
    expect(summary(file)).toEqual({
      rows: [{ messages: [user('Why?'), assistant('sound', { weight: 1 })] }],
      leftOut: {
        'log-missing': [lost.id, reused.id],
        'log-unreadable': [damaged.id, torn.id],
        'message-missing': [rewritten.id],
        negative: [disliked.id],
      },
    })
  })

  test('counts all that were left out, and names the first 20', async () => {
    const home = ratedHome()
    await home.seed(Array.from({ length: 25 }, () => ({})))

    const { report } = await collectExport(home.ratings.export({ format: 'kto' }))
    expect(report).toMatchObject({ ratings: 25, rows: 0, skipped: [{ reason: 'log-missing', count: 25 }] })
    expect(report.skipped[0].examples).toHaveLength(20)
  })
})

test.each(['kto', 'sft', 'dpo'])('%s reads each log once, however its ratings are spread', async (format) => {
  const [home, logs] = [ratedHome(), [new SessionLog({ id: 'a' }), new SessionLog({ id: 'b' })]]
  for (const log of [...logs, ...logs, ...logs]) await home.rate(log, log.ask('?').answer('!'), 'positive')
  home.hostReads.length = 0

  await collectExport(home.service.ratings.export({ format }))
  expect(home.hostReads.map(({ sessionId }) => sessionId)).toEqual(['a', 'b'])
})
