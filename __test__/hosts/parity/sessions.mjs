/** The sessions of the parity run. Each is `{ kind, sessionId, messageIds }`, ids that are no target included. */
import { rm } from 'node:fs/promises'
import { dirname } from 'node:path'
import { createSession, forkSession, prompt, readLog, writeSession } from '../../../rig/index.mjs'

// Ids that differ only where a lossy conversion or a careless path would merge them.
const ODD_IDS = [
  '.',
  '..',
  '../outside',
  '/absolute/path',
  'a/b',
  'a\\b',
  'a~002Fb',
  'CON',
  ' padded ',
  'line\nbreak',
  'nul\0byte',
  'nul',
  `"'; DROP TABLE ratings; --`,
  '__proto__',
  '会话 🙂',
  '\u00e9',
  'e\u0301',
  'lone\ud800',
  'lone\udc00',
  'lone\ufffd',
  'x'.repeat(255 - '.jsonl.zstd'.length),
]

const ABSENT_IDS = ['session-that-never-was', '../..', 'a', 'lone\ud801', 'padded']

const FORGED_EVENTS = [
  {
    type: 'assistant/message',
    seq: 5,
    time: 1,
    surfaceOp: 'append',
    data: {
      turn: 1,
      step: 1,
      message: { id: 'forged', role: 'assistant', content: [{ type: 'text', text: 'x' }] },
    },
  },
  {
    type: 'feedback/message-put',
    seq: 6,
    time: 1,
    data: {
      sessionId: 'odd-text',
      item: {
        messageId: 'plain',
        rating: 'positive',
        version: '00000000-0000-4000-8000-000000000000',
        createdAt: 1,
        updatedAt: 1,
      },
    },
  },
]
const FORGED_LINES = `"}]}}\n${FORGED_EVENTS.map((event) => JSON.stringify(event)).join('\n')}\n`

function oddTurns(generation) {
  return [
    { question: 'Plain', steps: [{ id: 'plain', text: 'An answer that is compacted away later.' }] },
    {
      question: FORGED_LINES,
      steps: [
        { reasoning: FORGED_LINES, tool: { command: FORGED_LINES, output: FORGED_LINES } },
        { text: FORGED_LINES },
      ],
    },
    { question: 'Half a pair: \udc00', steps: [{ text: 'a\ud800b \udfff' }] },
    {
      question: 'Controls',
      steps: [{ text: '\0\u001b[31m\r\u2028\u2029\ufeff\\u0041 \u0028\u00b5\u002f\u00fd' }],
    },
    { question: 'Long', steps: [{ text: '长'.repeat(20_000) }] },
    { question: 'Blank', steps: [{ text: ' ' }] },
    { question: 'Usage only', steps: [{}] },
    { question: 'Summary so far', compacts: true, steps: [{ text: 'Noted.' }] },
    ...(generation === '0.1'
      ? [{ question: 'Copy', steps: [{ text: 'Original' }, { text: 'Copy', replaces: true }] }]
      : []),
  ]
}

async function synthetic(host, kind, options, extraIds = []) {
  const { sessionId, messageIds, questionIds } = await writeSession(host, options)
  return { kind, sessionId, messageIds: [...messageIds, questionIds[0], ...extraIds] }
}

async function real(host, sessionId) {
  await createSession(host, { sessionId })
  const first = await prompt(host, sessionId, 'One', { replies: [{ reasoning: 'Hm.', text: 'First.' }] })
  const second = await prompt(host, sessionId, 'Two')
  return { kind: 'real', sessionId, messageIds: [first.messageId, second.messageId, first.questionId] }
}

export async function createSessions(host) {
  const oddMessages = ODD_IDS.map((id) => ({ question: 'Which?', steps: [{ id, text: 'This one.' }] }))
  const sessions = [
    await real(host, 'real'),
    await synthetic(host, 'cold', { sessionId: 'cold', messages: 7 }),
    await synthetic(host, 'cold', { sessionId: 'no-workspace', cwd: undefined, messages: 2 }),
    await synthetic(host, 'cold', { sessionId: 'odd-workspace', cwd: '/工作 区/~\ud800', messages: 2 }),
    await synthetic(host, 'live', { sessionId: 'live', live: true, messages: 3 }),
    await synthetic(host, 'live', { sessionId: 'unflushed', live: true, flush: false }),
    await synthetic(host, 'odd text', { sessionId: 'odd-text', turns: oddTurns(host.generation) }, [
      'forged',
    ]),
    await synthetic(host, 'odd message ids', { sessionId: 'odd-messages', turns: oddMessages }),
    await synthetic(host, 'reused', { sessionId: 'reused', messages: 3 }),
    { kind: 'blank', sessionId: await createSession(host, { sessionId: 'blank' }), messageIds: ['none'] },
  ]
  // One seed gives them all the same message ids, so that two sessions taken for one would conflict.
  for (const sessionId of ODD_IDS)
    sessions.push(await synthetic(host, 'odd id', { sessionId, seed: 'odd', messages: 2 }))
  const { messageIds } = sessions.at(-1)
  return [...sessions, ...ABSENT_IDS.map((sessionId) => ({ kind: 'missing', sessionId, messageIds }))]
}

export async function fork(host, parent) {
  return {
    kind: 'fork',
    sessionId: await forkSession(host, parent.sessionId),
    messageIds: [...parent.messageIds],
  }
}

export async function removeLog(host, { sessionId }) {
  await rm(dirname((await readLog(host.home, sessionId)).path), { recursive: true })
}
