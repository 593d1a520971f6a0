import { describe, expect, test } from 'vitest'
import { assistant, BASH, dataset, run, said, system, TOOLS, user } from '../../support/datasets.mjs'
import { collectExport, ratedHome } from '../../support/rated-home.mjs'
import { SessionLog } from '../../support/session-log.mjs'

const LS = { id: 'call-1', name: 'bash', arguments: '{"command":\n"ls"}' }
const IMAGE = [{ type: 'image', attachment: { id: 'picture' } }]
const FILE = [{ type: 'file', attachment: { name: 'a.pdf' } }]

const calling = (args) => ({
  tool_calls: [{ type: 'function', id: LS.id, function: { name: 'bash', arguments: args } }],
})

describe.each([0, 3, 4])('from a log of format %i', (format) => {
  const newLog = () => new SessionLog({ id: 's', format })

  async function withToolTurn(rating = 'positive') {
    const [home, log] = [ratedHome(), newLog()]
    log.instruct('Be brief.', [BASH]).ask('你好').answer('你好！', { reasoning: 'A greeting.' })
    log.ask('List the files.').answer('', { calls: [LS], id: 'first' })
    const answer = log
      .toolResult(LS.id, 'a.txt')
      .answer('One file.', { reasoning: 'Count them.', id: 'last' })
    log.ask('A later question').answer('A later answer')
    await home.rate(log, answer, rating, { note: 'A note, which is not for training' })
    return home
  }

  test.each([
    ['positive', true],
    ['negative', false],
  ])('kto labels each step of a %s turn %s, after all that came before it', async (rating, label) => {
    const { rows } = await dataset(await withToolTurn(rating), 'kto')
    const prompt = [system('Be brief.'), user('你好'), assistant('你好！'), user('List the files.')]
    const call = assistant('', calling({ command: 'ls' }))
    const result = { role: 'tool', content: 'a.txt', tool_call_id: LS.id, name: 'bash' }
    expect(rows).toEqual([
      { prompt, completion: [call], label, tools: TOOLS },
      { prompt: [...prompt, call, result], completion: [assistant('One file.')], label, tools: TOOLS },
    ])
  })

  test("sft is in OpenAI's layout, and gives weight to the steps of the rated turn alone", async () => {
    const { rows } = await dataset(await withToolTurn(), 'sft')
    const messages = [
      system('Be brief.'),
      user('你好'),
      assistant('你好！', { weight: 0 }),
      user('List the files.'),
      assistant('', { ...calling(LS.arguments), weight: 1 }),
      { role: 'tool', content: 'a.txt', tool_call_id: LS.id },
      assistant('One file.', { weight: 1 }),
    ]
    expect(rows).toEqual([{ messages, tools: TOOLS }])
  })

  test('`steps: last` keeps the rated message alone', async () => {
    const home = await withToolTurn()
    const [kto, sft] = await Promise.all(['kto', 'sft'].map((it) => dataset(home, it, { steps: 'last' })))

    expect(kto.rows.map(({ completion }) => completion)).toEqual([[assistant('One file.')]])
    expect(said(sft.rows[0].messages.filter(({ weight }) => weight))).toEqual(['One file.'])
  })

  test('reasoning, the other form of arguments and the ids are there when asked for', async () => {
    const home = await withToolTurn()
    const [, kto] = (await dataset(home, 'kto', { reasoning: true, toolArguments: 'string' })).rows
    const [sft] = (await dataset(home, 'sft', { toolArguments: 'object', metadata: true })).rows

    expect(kto.prompt[2]).toEqual(assistant('你好！', { reasoning_content: 'A greeting.' }))
    expect(kto.prompt[4]).toEqual(assistant('', calling(LS.arguments)))
    expect(kto.completion).toEqual([assistant('One file.', { reasoning_content: 'Count them.' })])
    expect(sft.messages[4]).toMatchObject(calling({ command: 'ls' }))
    expect(sft.metadata).toEqual({
      ratingId: 1,
      sessionId: 's',
      messageId: 'last',
      stepIds: ['first', 'last'],
    })
  })

  test.each([
    ['an image in the question', (log) => log.ask(IMAGE).answer('A cat.')],
    ['an attached file', (log) => log.ask(FILE).answer('A bill.')],
    ["an image in a tool's result", (log) => (run(log.ask('Look.'), 'look', IMAGE), log.answer('A cat.'))],
    ['only reasoning', (log) => log.ask('Think.').answer('', { reasoning: 'Hmm.' })],
    ['broken arguments', (log) => log.ask('Go.').answer('', { calls: [{ ...LS, arguments: '{"comm' }] })],
    ['no question', (log) => log.answer('Unasked.')],
    ['an interrupted answer', (log) => log.ask('Why?').answer('The reason is th', { interrupted: true })],
  ])('a rating with %s is reported, and costs no other turn its row', async (_, converse) => {
    const [home, log] = [ratedHome(), newLog()]
    const { id } = await home.rate(log, converse(log), 'positive')
    await home.rate(log, log.ask('Next?').answer('Yes.'), 'positive')

    expect(await dataset(home, 'kto')).toMatchObject({
      rows: [{ completion: [assistant('Yes.')] }],
      leftOut: { 'unsupported-content': [id] },
    })
  })

  test.each(['kto', 'sft', 'dpo'])('an answer that the token limit cut off gives no %s row', async (it) => {
    const [home, log] = [ratedHome(), newLog()]
    run(log.ask('Write it.'), 'look')
    const answer = log.answer('ALTER TABLE orders ADD COL')
    const { id } = await home.rate(log.end('max-tokens'), answer, 'positive')

    expect(await dataset(home, it)).toEqual({ rows: [], leftOut: { 'cut-off': [id] } })
  })
})

test.each([
  [0, [undefined, undefined], { rows: [], leftOut: { 'cut-off': [1, 2] } }],
  [4, ['max-tokens', 'stop'], { rows: [{ completion: [assistant('UMN')] }], leftOut: { 'cut-off': [1] } }],
])('nor does a step that was cut off and then steered on, in format %i', async (format, finishes, result) => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's', format }).ask('Write it.')]
  const steps = ['ADD COL', 'UMN'].map((text, index) => {
    const id = log.inject('Go on.', { kind: 'user' }).answer(text)
    const kind = finishes[index]
    log.events.at(-1).data.stream = kind && [{ type: 'chunk', chunk: { type: 'finish', reason: { kind } } }]
    return id
  })
  log.end('max-tokens')
  for (const step of steps) await home.rate(log, step, 'positive')

  expect(await dataset(home, 'kto')).toMatchObject(result)
})

describe('a row is well-formed', () => {
  /** The history that `converse` writes, as the row of a later turn has it. */
  async function history(converse) {
    const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
    converse(log)
    await home.rate(log, log.ask('Next?').answer('Yes.'), 'positive')
    return (await dataset(home, 'kto')).rows[0].prompt
  }
  const texts = (...all) => all.map((text) => ({ type: 'text', text }))

  test('with adjacent messages merged, and every text kept apart', async () => {
    const prompt = await history((log) => {
      log
        .ask(texts('a', '', 'b'))
        .inject('c')
        .answer(texts('d', 'e'))
      log.inject('').answer('f')
      log.ask('g').answer('', { reasoning: 'Nothing to say.' })
    })
    expect(prompt).toEqual([user('a\n\nb\n\nc'), assistant('d\n\ne\n\nf'), user('g\n\nNext?')])
  })

  test("with dsh's notices as the user's, since only the first message may be the system's", async () => {
    const prompt = await history((log) => {
      const notice = (content) => [{ message: { id: 'notice', content } }, { surfaceOp: 'append' }]
      log.ask('a').append('developer/message', ...notice([{ type: 'tool-addition', toolName: 'x' }]))
      log.append('developer/message', ...notice(texts('b'))).answer('c')
    })
    expect(prompt).toEqual([user('a\n\nb'), assistant('c'), user('Next?')])
  })

  test('with one result straight after each call, and none without one', async () => {
    const prompt = await history((log) => {
      log.ask('Go.').answer('', { calls: ['a', 'b', 'c'].map((id) => ({ ...LS, id })) })
      log.toolResult('c', 'of c').inject('A notice').toolResult('a', '').toolResult('z', 'of nothing')
    })
    expect(prompt.slice(2).map(({ tool_call_id: id, content }) => [id, content])).toEqual([
      ['a', ''],
      ['b', '[no result]'],
      ['c', 'of c'],
      [undefined, 'A notice\n\nNext?'],
    ])
  })

  test('with placeholders for what an earlier turn held that is not text or not JSON', async () => {
    const prompt = await history((log) => {
      log.ask([...IMAGE, ...FILE]).answer('', { calls: [{ ...LS, arguments: '{"comm' }] })
      log.toolResult(LS.id, IMAGE).answer('Done.')
    })
    expect(said(prompt)).toEqual(['[image]\n\n[file: a.pdf]', '', '[image]', 'Done.', 'Next?'])
    expect(prompt[1]).toMatchObject(calling({}))
  })

  test('and half a character becomes U+FFFD, which any JSON reader takes', async () => {
    const prompt = await history((log) => log.ask('cut \ud83d').answer('line\u2028break\0'))
    expect(said(prompt)).toEqual(['cut \ufffd', 'line\u2028break\0', 'Next?'])
  })

  const deep = `{"a":${'['.repeat(200)}${']'.repeat(200)}}`
  test.each([
    ['nothing', '', '{}'],
    [
      'half a character',
      String.raw`{"a":"\ud83d \\ud83d \ud83d\ude00"}`,
      String.raw`{"a":"\ufffd \\ud83d \ud83d\ude00"}`,
    ],
    ['keys and numbers as the model spelt them', '{"z":1.0,"a":1e999}'],
    ['deep nesting', deep],
    ['no object', '[1]'],
  ])('with arguments that hold %s', async (_, args, written = args) => {
    const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
    await home.rate(log, log.ask('Go.').answer('', { calls: [{ ...LS, arguments: args }] }), 'positive')

    const { text } = await collectExport(home.ratings.export({ format: 'kto' }))
    expect(text).toContain(`"arguments":${written}}`)
  })
})
