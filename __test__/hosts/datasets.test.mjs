import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { seedRatings } from '../../rig/seed.mjs'
import { cli, cliJson, parseLines } from '../support/cli.mjs'
import { createSession, forkSession, GENERATIONS, Host, prompt, unwrap } from '../support/hosts.mjs'
import { collectExport } from '../support/rated-home.mjs'
import { asSeenByModel } from './datasets/wire.mjs'

const SURFACE = new URL('datasets/surface.mjs', import.meta.url).href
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
  { toolCalls: [{ name: 'read', input: { file_path: 'absent.txt' } }], steer: 'Never mind that one.' },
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

  describe('a session with tools, a steer, a withdrawn turn, a compaction and changes of mode and model', () => {
    let session
    const expected = []

    async function turn(text, replies, options) {
      const { messageId } = await prompt(host, session, text, { replies, ...options })
      await rate({ sessionId: session, messageId }, 'positive')
      const requests = turnRequests().slice(-replies.length)
      expected.push(...requests.map((request) => asSeenByModel(generation, request)))
    }

    const command = async (line) =>
      expect(await host.runExport(SURFACE, 'command', { session, line })).toMatchObject({ kind: 'success' })

    beforeAll(async () => {
      await writeFile(join(host.home.workspace, '笔记.txt'), '买牛奶\n')
      await writeFile(join(host.home.workspace, 'AGENTS.md'), 'Answer in few words.\n')
      session = await newSession()
      await turn('Hello', [{ reasoning: 'A greeting.', text: 'Hi.' }])
      await turn('笔记里写了什么？', TOOL_TURN)
      await turn('Drop the users table.', [{ text: 'Dropped.' }])
      await host.runExport(SURFACE, 'withdraw', { session, question: 'Drop the users table.' })
      await command('/plan')
      await turn('Plan the shopping.', [{ text: 'Milk first.' }])
      await command('/plan off')
      await turn('Go on.', [{ text: 'Going.' }])
      await command('/plan')
      await turn('And then?', [{ text: 'Bread.' }])
      await command('/plan off')
      host.model.script({ text: 'We talked of milk.' })
      await command('/compact')
      await turn('Thanks', [{ text: 'Any time.' }])
      await turn('Goodbye', [{ text: 'Bye.' }], { model: 'deepseek-v4-pro' })
    })

    function expectWhatTheModelSaw(rows) {
      const unnamed = (message) => ({ ...message, name: undefined })
      const seen = rows.map((row) => ({
        messages: [...row.prompt.map(unnamed), ...row.completion],
        tools: row.tools,
      }))
      expect(seen).toEqual(expected)

      const holding = (text) =>
        rows.flatMap((row, at) => (JSON.stringify(row.prompt).includes(text) ? at : []))
      expect(holding('1: 买牛奶')).toEqual([2, 3, 4, 5, 6, 7])
      expect(holding('Drop the users table.')).toEqual([4])
      expect(holding('We talked of milk.')).toEqual([8, 9])
      expect(rows[5].prompt[0]).not.toEqual(rows[4].prompt[0])
    }

    test('is exported by the command line as the model received and answered it', async () => {
      const options = ['--no-redact', '--reasoning', '--tool-arguments', 'string', '--session', session]
      expectWhatTheModelSaw(await cliJson(host.home, ['export', '--format', 'kto', ...options]))
    })

    test('keeps its instructions and its runtime context under --turns 1', async () => {
      const rows = await cliJson(host.home, [
        'export',
        '--format',
        'kto',
        '--turns',
        '1',
        '--session',
        session,
      ])
      const kept = expect.stringMatching(/(?=.*Answer in few words)(?=.*Current runtime context)(?=.*Go on)/s)
      expect(rows[6].prompt).toMatchObject([{ role: 'system' }, { role: 'user', content: kept }])
    })

    test.each([true, false])('is exported alike by the Remote, with directRead: %s', async (directRead) => {
      await host.restart({ config: { directRead } })
      const options = { noRedact: true, reasoning: true, toolArguments: 'string', filter: { session } }
      expectWhatTheModelSaw((await download({ format: 'kto', ...options })).rows)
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
      const [wrong, right] = [await ask(parent, '5'), await ask(fork, '4', { model })]
      await rate(wrong, 'negative', note)
      await rate(right, 'positive', note)

      const { messages, tools } = asSeenByModel(generation, turnRequests().at(-1))
      const pair = { prompt: messages.slice(0, -1), chosen: messages.slice(-1), tools }
      const rows = await cliJson(host.home, ['export', '--format', 'dpo', '--no-redact', '--search', note])
      expect(rows).toEqual([{ ...pair, rejected: [{ role: 'assistant', content: '5' }] }])
      expect((await download({ format: 'dpo', noRedact: true, filter: { search: note } })).rows).toEqual(rows)

      const { pairs } = await remote().compare({ filter: { search: note } })
      expect(pairs).toMatchObject(
        model ? [{ model, other: 'deepseek-v4-pro', wins: 1, losses: 0, tooFew: true }] : [],
      )
      const { answers } = await remote().alternatives({ sessionId: fork, messageId: right.messageId })
      expect(answers).toEqual([{ sessionId: parent, messageId: wrong.messageId }])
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
