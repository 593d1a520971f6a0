import { describe, expect, test } from 'vitest'

import { AgentLog } from '../support/agent-log.mjs'
import { serviceForTest } from '../support/service.mjs'

const write = (path) => ({ name: 'write', input: { file_path: path, content: 'x' } })

describe.each([0, 4])('an attempt in log format %i', (format) => {
  /** An empty log, and a way to ask for one of its answers. */
  function setUp() {
    const log = new AgentLog({ id: 'one', format })
    const host = {
      locate: async () => null,
      flush: async () => 'not-live',
      read: async () => ({ header: log.header, events: log.events.map((event, seq) => ({ ...event, seq })) }),
    }
    const { service } = serviceForTest({ host })
    return {
      log,
      attempt: async (messageId) => (await service.attempt({ sessionId: 'one', messageId })).value,
    }
  }

  test('has the request as sent, where its turn begins, and what the whole turn changed', async () => {
    const { log, attempt } = setUp()
    const first = log.turn('Hello.', [], 'Hi.')
    const previousEndSeq = log.events.length - 1
    log.append('permission/preset', {})
    const image = { type: 'image', attachment: { attachmentId: 'sha256:1' } }
    log.begin(['user', [{ type: 'text', text: ' Fix this.\n' }, image]], ['time-context', 'Noon.'])
    const early = log.step('', [write('/project/a.rs'), { ...write('b.rs'), isError: true }], {
      model: 'small',
    })
    log.say('user', 'And c.')
    log.step('', [write('a.rs'), write('/elsewhere/c.rs'), { name: 'bash', input: { command: 'make' } }])
    log.step('Done.')
    log.end().turn('Next.', [write('d.rs')], 'Done too.')

    expect(await attempt(early)).toMatchObject({
      model: 'small',
      changedFiles: ['a.rs', '/elsewhere/c.rs'],
      ranCommands: true,
      exchange: { figures: { steps: 1 } },
      replay: {
        kind: 'possible',
        request: [
          { type: 'text', text: ' Fix this.\n' },
          { type: 'image', attachmentId: 'sha256:1' },
        ],
        previousEndSeq,
        startSeq: previousEndSeq + 2,
        steers: 1,
      },
    })
    const request = [{ type: 'text', text: 'Hello.' }]
    expect((await attempt(first)).replay).toStrictEqual({ kind: 'possible', request, startSeq: 0, steers: 0 })
  })

  test.each([
    ['goal', 'Go on.', 'not-asked'],
    ['subagent-settled', 'It is done.', 'not-asked'],
    ['user', [{ type: 'file', attachment: { attachmentId: 'sha256:2', name: 'a.pdf' } }], 'attachment'],
  ])('cannot be replayed if %s began it with %j', async (source, content, kind) => {
    const { log, attempt } = setUp()
    const answer = log.begin([source, content]).step('Very well.')
    expect(await attempt(answer)).toMatchObject({ exchange: { answer: 'Very well.' }, replay: { kind } })
  })
})

test('an attempt is found before it is stored, and what is not there is refused', async () => {
  const { service, like, sessionId } = serviceForTest()
  const ask = (fields) => service.attempt({ sessionId, messageId: like.messageId, ...fields })
  expect((await ask()).value).toMatchObject({
    exchange: { answer: 'An answer' },
    replay: { kind: 'unnumbered' },
  })
  expect((await ask({ messageId: 'absent' })).error.code).toBe('target-not-found')
  expect((await ask({ sessionId: 'absent' })).error.code).toBe('session-not-found')
  await expect(ask({ messageId: 7 })).rejects.toThrow('messageId')
})
