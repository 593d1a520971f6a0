import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { cli, cliJson } from '../support/cli.mjs'
import { createSession, GENERATIONS, hostForTest, prompt, unwrap } from '../support/hosts.mjs'

const REQUEST = 'Which port do we use? Make it 9090.'
const STEER = 'Leave the host name alone.'
const ANSWER = 'It was 8080, and is 9090 now.'

const read = (file) => ({ name: 'read', input: { file_path: file } })
const edit = { name: 'edit', input: { file_path: 'server.conf', old_string: '8080', new_string: '9090' } }

const STEPS = [
  {
    text: 'Looking.',
    toolCalls: [read('notes.txt'), read('server.conf')],
    usage: { input: 1000, output: 10 },
  },
  { toolCalls: [read('absent.conf')], steer: STEER, usage: { input: 2000, cached: 900, output: 20 } },
  { toolCalls: [edit], usage: { input: 3000, cached: 1900, output: 30 } },
  { text: ANSWER, usage: { input: 4000, cached: 2900, output: 40 } },
]

const action = (tool, argument, fields) => ({
  type: 'action',
  tool,
  argument,
  failed: false,
  diffs: [],
  ...fields,
})
const saying = (text) => ({ result: { text: expect.stringContaining(text) } })

const EXCHANGE = {
  available: true,
  question: `${REQUEST}\n\n${STEER}`,
  answer: ANSWER,
  summary: { text: 'read 3 (1 failed), edited server.conf' },
  figures: { steps: 4, inputTokens: 10_000, outputTokens: 100, seconds: expect.any(Number) },
  turn: {
    ending: 'completed',
    items: [
      { type: 'request', from: 'user', text: REQUEST },
      { type: 'text', text: 'Looking.' },
      action('read', 'notes.txt', saying('See server.conf.')),
      action('read', 'server.conf', saying('port = 8080')),
      action('read', 'absent.conf', { failed: true, ...saying('not found') }),
      { type: 'steer', from: 'user', text: STEER },
      action('edit', 'server.conf', {
        diffs: [{ path: 'server.conf', lines: [' host = shop', '-port = 8080', '+port = 9090'] }],
      }),
    ],
  },
}

describe.each(GENERATIONS)('dsh %s', (generation) => {
  test('a turn shows its reads, failed call, steer and edit in order, with the model’s token counts', async () => {
    const host = await hostForTest(generation)
    const { home } = host
    await writeFile(join(home.workspace, 'notes.txt'), 'See server.conf.\n')
    await writeFile(join(home.workspace, 'server.conf'), 'host = shop\nport = 8080\n')
    const sessionId = await createSession(host, { agentPreset: 'standard' })
    await prompt(host, sessionId, 'An earlier request')
    const { messageId } = await prompt(host, sessionId, REQUEST, { replies: STEPS })
    await prompt(host, sessionId, 'A later request')
    unwrap(await host.feedback.put({ sessionId, messageId, rating: 'negative', ifVersion: null }))

    const [shown] = await cliJson(home, ['show', '1'])
    expect(shown.exchange).toMatchObject(EXCHANGE)

    const { stdout } = await cli(home, ['show', '1'])
    const parts = [REQUEST, 'notes.txt', 'absent.conf', STEER, '-port = 8080', '+port = 9090', ANSWER]
    const places = parts.map((part) => stdout.indexOf(part))
    expect(places).not.toContain(-1)
    expect(places).toEqual(places.toSorted((a, b) => a - b))

    for (const directRead of [true, false]) {
      if (!directRead) await host.restart({ config: { directRead } })
      const remote = host.remote.namespace('localFeedback')
      const found = async (filter) => (await remote.list({ filter })).ratings.length

      expect(unwrap(await remote.show({ id: 1 })).exchange, `directRead: ${directRead}`).toEqual(
        shown.exchange,
      )
      expect([
        await found({ mentions: 'ABSENT.conf' }),
        await found({ mentions: 'earlier request' }),
      ]).toEqual([1, 0])
      expect([await found({ tool: 'edit' }), await found({ tool: 'bash' })]).toEqual([1, 0])
    }
  })
})
