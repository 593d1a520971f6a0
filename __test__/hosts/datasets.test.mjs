import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { seedRatings } from '../../rig/seed.mjs'
import { cli, cliJson, parseLines } from '../support/cli.mjs'
import { createSession, forkSession, GENERATIONS, Host, prompt, unwrap } from '../support/hosts.mjs'
import { collectExport } from '../support/rated-home.mjs'
import { asSeenByModel } from './datasets/wire.mjs'

const FLASH = { 0.1: 'deepseek-v4-flash', '0.1.5': 'deepseek-flash', 0.2: 'deepseek-flash' }

const TOOL_TURN = [
  {
    reasoning: 'Both tools will help.',
    text: 'Let me look.',
    toolCalls: [
      { name: 'read', input: { file_path: '笔记.txt' } },
      { name: 'bash', input: { command: 'echo "a \\"quoted\\" word"', description: 'Say something' } },
    ],
  },
  { toolCalls: [{ name: 'read', input: { file_path: 'absent.txt' } }] },
  { reasoning: '已经看完了。', text: '笔记里写着：\n\n买牛奶 🥛' },
]

describe.each(GENERATIONS)('on dsh %s', (generation) => {
  let host
  beforeAll(async () => void (host = await Host.start(generation)))
  afterAll(() => host?.dispose())

  const remote = () => host.remote.namespace('localFeedback')
  /** The preset that users get, with all its tools and the context that it adds to a question. */
  const newSession = () => createSession(host, { agentPreset: 'standard' })
  const rate = async ({ sessionId, messageId }, rating, note) =>
    unwrap(await host.feedback.put({ sessionId, messageId, rating, note, ifVersion: null }))

  const turnRequests = () => host.model.requests.filter(({ kind }) => kind === 'turn')

  async function download(request) {
    const { text, report } = await collectExport(host.remote.pull(request))
    return { rows: parseLines(text), report }
  }

  describe('a session with tool calls, reasoning and a change of model', () => {
    let session
    let expected

    beforeAll(async () => {
      await writeFile(join(host.home.workspace, '笔记.txt'), '买牛奶\n')
      session = await newSession()
      const turns = [
        await prompt(host, session, 'Hello', { replies: [{ reasoning: 'A greeting.', text: 'Hi.' }] }),
        await prompt(host, session, '笔记里写了什么？', { replies: TOOL_TURN }),
        await prompt(host, session, 'Thanks', { replies: [{ text: 'Any time.' }], model: 'deepseek-v4-pro' }),
      ]
      for (const messageId of turns.flatMap(({ messageIds }) => messageIds)) {
        await rate({ sessionId: session, messageId }, 'positive')
      }
      const requests = turnRequests().slice(-5)
      expected = requests.map((request) => asSeenByModel(generation, request))
    })

    function expectWhatTheModelSaw(rows) {
      const unweighted = (message) => ({ ...message, weight: undefined })
      expect(rows.map(({ messages, tools }) => ({ messages: messages.map(unweighted), tools }))).toEqual(
        expected,
      )
      const results = rows.at(-1).messages.filter(({ role }) => role === 'tool')
      expect(results).toMatchObject([{ content: expect.stringContaining('买牛奶') }, {}, {}])
    }

    test('is exported by the command line as the model received and answered it', async () => {
      const args = ['export', '--format', 'sft', '--reasoning', '--session', session]
      expectWhatTheModelSaw(await cliJson(host.home, args))
    })

    test.each([true, false])('is exported alike by the Remote, with directRead: %s', async (directRead) => {
      await host.restart({ config: { directRead } })
      expectWhatTheModelSaw((await download({ format: 'sft', reasoning: true, filter: { session } })).rows)
    })
  })

  describe('a fork', () => {
    async function forked() {
      const parent = await newSession()
      const shared = await prompt(host, parent, `Hello from ${parent}`, { model: 'deepseek-v4-pro' })
      return { parent, shared, fork: await forkSession(host, parent) }
    }

    test('gives one row for an answer that was liked on both sides', async () => {
      const { shared, fork } = await forked()
      await rate(shared, 'positive', 'liked twice')
      await rate({ ...shared, sessionId: fork }, 'positive', 'liked twice')

      const { report } = await download({ format: 'kto', filter: { search: 'liked twice' } })
      expect(report).toMatchObject({ ratings: 2, rows: 1, skipped: [{ reason: 'duplicate', count: 1 }] })
    })

    test.each([
      ['the same model', undefined],
      ['another model', FLASH[generation]],
    ])('gives a dpo pair when %s answers the same question better', async (note, model) => {
      const { parent, fork } = await forked()
      const ask = (sessionId, text, options) =>
        prompt(host, sessionId, '2 + 2?', { replies: [{ text }], ...options })
      await rate(await ask(parent, '5'), 'negative', note)
      await rate(await ask(fork, '4', { model }), 'positive', note)

      const { messages, tools } = asSeenByModel(generation, turnRequests().at(-1))
      const pair = { prompt: messages.slice(0, -1), chosen: messages.slice(-1), tools }
      const rows = await cliJson(host.home, ['export', '--format', 'dpo', '--search', note])
      expect(rows).toEqual([{ ...pair, rejected: [{ role: 'assistant', content: '5' }] }])
      expect((await download({ format: 'dpo', filter: { search: note } })).rows).toEqual(rows)
    })
  })

  test("the Remote's list, show, stats and delete agree with the command line", async () => {
    const session = await newSession()
    await rate(await prompt(host, session, 'One?', { replies: [{ text: '1' }] }), 'positive')
    await rate(await prompt(host, session, 'Two?', { replies: [{ text: '3' }] }), 'negative', '算错了')
    const command = (...args) => cliJson(host.home, args.map(String))

    const { ratings } = await remote().list({ filter: { session } })
    expect(ratings).toMatchObject([{ note: '算错了', turn: 2, workspace: host.home.workspace }, { turn: 1 }])
    expect(await command('list', '--session', session)).toEqual(ratings)

    const [wrong, right] = ratings
    const detail = unwrap(await remote().show({ id: wrong.id }))
    expect(detail.exchange).toMatchObject({ question: 'Two?', answer: '3' })
    expect(await command('show', wrong.id)).toEqual([detail])

    const { groups } = await remote().stats({ by: 'model', filter: { session } })
    expect(groups).toMatchObject([{ key: turnRequests().at(-1).body.model, total: 2 }])
    expect(await command('stats', '--session', session)).toEqual(groups)

    unwrap(await remote().delete({ id: wrong.id }))
    expect((await cli(host.home, ['show', `${wrong.id}`])).exitCode).toBe(4)
    await command('delete', right.id)
    expect(await remote().show({ id: right.id })).toMatchObject({ error: { code: 'rating-not-found' } })
    expect(unwrap(await host.feedback.list({ sessionId: session })).items).toEqual([])
  })

  test('the Remote runs eight exports at once, and cancelling one makes room', async () => {
    const start = () => remote().exportStart({ format: 'jsonl' })
    const handles = await Promise.all(Array.from({ length: 8 }, start))
    await expect(start()).rejects.toThrow('already running')

    for (const handle of handles) await remote().exportCancel(handle)
    await expect(remote().exportNext(handles[0])).rejects.toThrow('no such export')
    expect((await download({ format: 'jsonl' })).report.skipped).toEqual([])
  })

  describe('an export of many chunks', () => {
    const request = { format: 'jsonl', filter: { session: 'many' } }
    const COUNT = 4000

    beforeAll(() => {
      const common = { sessionId: 'many', sessionCreatedAt: 0, rating: 'positive', note: '长'.repeat(1000) }
      const rating = (_, index) => ({ ...common, messageId: `m${index}`, createdAt: index })
      return seedRatings(host, Array.from({ length: COUNT }, rating))
    })

    const carriers = {
      pulled: (asked) => host.remote.pull(asked),
      streamed: (asked) => host.remote.stream('localFeedback/export', asked),
    }

    describe.each(generation === '0.1' ? ['pulled'] : ['pulled', 'streamed'])('that is %s', (carrier) => {
      test('is whole and in order', async () => {
        const { text, report } = await collectExport(carriers[carrier](request))
        expect(parseLines(text).map(({ createdAt }) => createdAt)).toEqual([...Array(COUNT).keys()])
        expect(report).toEqual({ ratings: COUNT, rows: COUNT, skipped: [] })
      })

      test('is refused if malformed, with the name of the field', async () => {
        await expect(collectExport(carriers[carrier]({ format: 'xml' }))).rejects.toMatchObject({
          code: generation === '0.1' ? 'internal' : 'gateway/input-invalid',
          message: expect.stringContaining('format'),
        })
      })
    })

    /** Each reads one chunk of the stream, and gives the way to leave it. */
    const readers = {
      async 'in the host'() {
        await host.run(async (ctx, asked) => {
          globalThis.chunks = ctx.localFeedback.export(asked, new AbortController().signal)
          await globalThis.chunks.next()
        }, request)
        return () => host.run(() => globalThis.chunks.return())
      },
      // The file is larger than the sockets' buffers, so the export cannot end by itself.
      async 'over the WebSocket'() {
        const chunks = host.remote.stream('localFeedback/export', request, 1)
        await chunks.next()
        return () => chunks.return()
      },
    }

    test.each(generation === '0.1' ? ['in the host'] : Object.keys(readers))(
      'counts among the eight while it streams %s, and not once its reader has left',
      async (where) => {
        const start = () => remote().exportStart(request)
        const handles = await Promise.all(Array.from({ length: 7 }, start))
        const leave = await readers[where]()
        await expect(start()).rejects.toThrow('already running')

        await leave()

        await expect.poll(async () => handles.push(await start())).toBe(8)
        for (const handle of handles) await remote().exportCancel(handle)
      },
    )
  })
})
