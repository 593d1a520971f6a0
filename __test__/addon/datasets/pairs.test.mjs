import { expect, test } from 'vitest'
import { assistant, BASH, dataset, run, said, system, TOOLS, user } from '../../support/datasets.mjs'
import { ratedHome } from '../../support/rated-home.mjs'
import { SessionLog } from '../../support/session-log.mjs'

/** Each reply is to one question, in a fork of its own: its rating, and a function that gives the rated id. */
async function tried(...replies) {
  const [home, parent] = [ratedHome(), new SessionLog({ id: 'parent' }).instruct('Be brief.', [BASH])]
  parent.ask('Hello').answer('Hi')
  for (const [index, [rating, reply]] of replies.entries()) {
    const log = parent.fork(`fork-${index}`)
    await home.rate(log, reply(log.ask('Pick.')), rating)
  }
  return home
}

/** A reply that runs each text but the last, and answers with that. */
const steps =
  (...texts) =>
  (log) => {
    for (const text of texts.slice(0, -1)) run(log, text)
    return log.answer(texts.at(-1))
  }
const good = (reply) => ['positive', reply]
const bad = (reply) => ['negative', reply]

async function pairs(home, options) {
  const { rows, leftOut } = await dataset(home, 'dpo', options)
  return [rows.map(({ chosen, rejected }) => `${said(chosen)} > ${said(rejected)}`).toSorted(), leftOut]
}

test('a pair is the first message in which two replies differ, so it holds no tool output', async () => {
  const home = await tried(bad(steps('ls', 'No idea.')), good(steps('ls', 'cat', 'One.')))

  const { rows, leftOut } = await dataset(home, 'dpo', { metadata: true })
  const calling = (command) => ({ tool_calls: [{ function: { arguments: { command } } }] })
  const asked = [system('Be brief.'), user('Hello'), assistant('Hi'), user('Pick.')]
  expect(leftOut).toEqual({})
  expect(rows).toMatchObject([
    {
      prompt: [...asked, assistant('ls', calling('ls')), { role: 'tool', content: 'ls ran' }],
      chosen: [assistant('cat', calling('cat'))],
      rejected: [assistant('No idea.')],
      tools: TOOLS,
      metadata: {
        chosen: { ratingId: 2, sessionId: 'fork-1' },
        rejected: { ratingId: 1, sessionId: 'fork-0' },
      },
    },
  ])
})

test('every liked reply pairs with every disliked one, and the rest are accounted for', async () => {
  const other = (log) => log.inject('And another thing.', { kind: 'user' }).answer('4')
  const home = await tried(good(steps('0')), bad(steps('1')), good(steps('2')), bad(steps('3')), bad(other))

  expect(await pairs(home)).toEqual([['0 > 1', '0 > 3', '2 > 1', '2 > 3'], { unpaired: [5] }])
})

test('a turn that was withdrawn pairs with its second try in the same session', async () => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
  log.ask('Hello').answer('Hi')
  await home.rate(log, log.ask('Pick.').answer('b'), 'negative')
  log.inject([], { kind: 'rewind' }).replacing('Pick.', 'b')
  await home.rate(log, log.ask('Pick.').answer('a'), 'positive')

  expect(await pairs(home)).toEqual([['a > b'], {}])
})

test('no pair is written twice', async () => {
  const home = await tried(good(steps('a', 'x')), good(steps('a', 'y')), bad(steps('b')), bad(steps('b')))
  expect(await pairs(home)).toEqual([['a > b'], { duplicate: [2, 4] }])
})

test('nor is one that `turns` makes the same as another', async () => {
  const after = (earlier, text) => (log) => (log.answer(earlier), log.ask('Again.').answer(text))
  const home = await tried(...['1', '2'].flatMap((it) => [good(after(it, 'a')), bad(after(it, 'b'))]))

  expect(await pairs(home)).toEqual([['a > b', 'a > b'], {}])
  expect(await pairs(home, { turns: 1 })).toEqual([['a > b'], { duplicate: [3, 4] }])
})

const told = (kind, text, answer) => (log) => log.inject(text, { kind }).answer(answer)
const steered = (answer) => (log) => (run(log, 'ls'), told('user', 'Not that.', answer)(log))
const shown = (attachmentId, answer) => (log) => {
  log.inject([{ type: 'image', attachment: { attachmentId } }], { kind: 'user' }).answer('Seen.')
  return log.ask('What is it?').answer(answer)
}
const spelt = (args, answer) => (log) => {
  log.answer('', { calls: [{ id: log.id, name: 'bash', arguments: args }], reasoning: log.id })
  return log.toolResult(log.id, 'ok').answer(answer)
}

test.each([
  ['were told another time', told('time-context', '09:15', 'a'), told('time-context', '09:00', 'b')],
  ['came from another model', told('model-selection', 'Now pro.', 'a'), steps('b')],
  ['were shown the same image earlier', shown('1', 'a'), shown('1', 'b')],
  ['were steered alike', steered('a'), steered('b')],
  ['reasoned and spelt a call differently', spelt('{"x":1,"y":2}', 'a'), spelt('{"y": 2, "x": 1}', 'b')],
])('replies pair that %s', async (_, chosen, rejected) => {
  expect(await pairs(await tried(good(chosen), bad(rejected)))).toEqual([['a > b'], {}])
})

const seeing = (result, answer) => (log) => (run(log, 'ls', result), log.answer(answer))
const remembering = (it) => (log) => (log.answer(it), log.ask('What was it?').answer(`It was ${it}`))

test.each([
  ['a tool gave them different results', seeing('1', 'a'), seeing('2', 'b')],
  ['their instructions differ', told('agent-instructions', '1', 'a'), told('agent-instructions', '2', 'b')],
  ['an earlier turn differs, even one that `turns` cuts', remembering('a'), remembering('b')],
  ['they were shown different images', shown('1', 'a'), shown('2', 'b')],
  ['one only continues the other', steps('ls', 'a'), (log) => run(log, 'ls')],
])('replies do not pair when %s', async (_, chosen, rejected) => {
  expect(await pairs(await tried(good(chosen), bad(rejected)), { turns: 1 })).toEqual([
    [],
    { unpaired: [1, 2] },
  ])
})

test('words are never preferred to themselves, nor each of two replies to the other', async () => {
  const home = await tried(good(steps('a')), bad(steps('a')), good(steps('b')), bad(steps('b')))
  expect(await pairs(home)).toEqual([[], { contradictory: [1, 2, 3, 4] }])
})

test('`maxTokens` leaves room for the longer side', async () => {
  const home = await tried(good(steps('a')), bad(steps('word '.repeat(2000))))
  expect(await pairs(home, { maxTokens: 1500 })).toEqual([[], { 'too-long': [1, 2] }])
})

test('a pair is in exactly one split', async () => {
  const home = await tried(good(steps('a')), bad(steps('b')))
  const splits = await Promise.all(['train', 'validation'].map((split) => pairs(home, { split })))

  expect(splits).toContainEqual([['a > b'], {}])
  expect(splits).toContainEqual([[], { 'other-split': [1, 2] }])
})
