import { zstdDecompressSync } from 'node:zlib'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { fingerprint } from '../support/files.mjs'
import { HOST_READS } from '../support/host-reads.mjs'
import {
  GENERATIONS,
  growSession,
  Host,
  Random,
  unloadSession,
  unwrap,
  writeSession,
} from '../support/hosts.mjs'
import { Log, MISHAPS, takeLog, withBitFlipped } from './reader/log.mjs'

const ROUNDS = Number(process.env.READER_ROUNDS ?? 25)
const MISHAPS_PER_ROUND = 4

const byPlugin = (host, { sessionId, messageIds }) =>
  host.runExport(HOST_READS, 'answersByPlugin', { sessionId, messageIds })
const byHost = (host, { sessionId }) => host.runExport(HOST_READS, 'answersByHost', sessionId)

/** Short texts, so that damage falls on a log's structure as often as on its words. */
const shortTurns = (count) =>
  Array.from({ length: count }, () => ({
    question: 'Why?',
    steps: [{ text: 'Looking.', tool: { command: 'ls', output: 'a b' } }, { text: 'Because.' }],
  }))

describe.each([
  ['zstd', false],
  ['plain', true],
])('%s logs', (_, plainLogs) => {
  const hosts = {}
  beforeAll(() =>
    Promise.all(
      GENERATIONS.map(
        async (generation) => (hosts[generation] = await Host.start(generation, { plainLogs })),
      ),
    ),
  )
  afterAll(() => Promise.all(Object.values(hosts).map((host) => host.dispose())))

  describe.each([
    ['0.1', '0.1'],
    ['0.2', '0.2'],
    ['0.1.5', '0.1.5'],
    ['0.1', '0.2'],
    ['0.1.5', '0.2'],
  ])('written by dsh %s and opened by dsh %s', (writer, opener) => {
    const take = (options) => takeLog(hosts[writer], { turns: shortTurns(3), ...options })

    /** A sound log in the opening host's home, which that host has never seen. */
    async function placeLog(options) {
      const session = await take(options)
      const log = new Log(hosts[opener].home, session)
      onTestFinished(() => log.remove())
      log.reset()
      return { host: hosts[opener], session, log }
    }

    test('every answer of a sound log is found without the host, also as the log grows', async () => {
      const { host, session, log } = await placeLog({ turns: undefined, messages: 10 })
      log.reset(1)
      const proven = new Set()

      while (log.unwritten.length > 0) {
        for (let step = 0; step < log.records.length / 20; step++) log.grow()
        const { found } = await byHost(host, session)
        expect(await byPlugin(host, { ...session, messageIds: found })).toEqual({ found, hostReads: 0 })
        for (const id of found) proven.add(id)
      }
      expect([...proven]).toEqual(session.messageIds)
    })

    test('whatever happens to a log, an answer can be rated exactly when the host finds it', async () => {
      const identity = { sessionId: `mishaps-${writer}-${opener}`, createdAt: 1000 }
      const others = [
        await take({ ...identity, seed: 'same header', turns: shortTurns(4) }),
        await take({ ...identity, createdAt: 2000, seed: 'reused id' }),
        await take({ createdAt: 1000, seed: 'original' }),
      ]
      const { host, session, log } = await placeLog({ ...identity, seed: 'original' })
      const strangers = others.slice(0, 2).map(({ messageIds }) => messageIds[0])
      const otherBytes = others.map(({ bytes }) => bytes)
      const disagreements = []

      for (let seed = 0; seed < ROUNDS; seed++) {
        const random = new Random([writer, opener, seed])
        log.reset(log.records.length - random.below(log.records.length / 2))
        const firstAnswer = { ...session, messageIds: session.messageIds.slice(0, 1) }
        await byPlugin(host, firstAnswer)
        expect(await byPlugin(host, firstAnswer), 'the reader is warm').toEqual({
          found: firstAnswer.messageIds,
          hostReads: 0,
        })

        const story = []
        while (story.length < MISHAPS_PER_ROUND) {
          story.push(random.pick(Object.keys(MISHAPS)))
          MISHAPS[story.at(-1)](log, random, otherBytes)
          const messageIds = [
            session.messageIds[0],
            random.pick([...session.messageIds.slice(1), ...strangers]),
          ]
          const ours = await byPlugin(host, { ...session, messageIds })
          const { found, complaint } = await byHost(host, session)
          const theirs = messageIds.filter((id) => found.includes(id))
          if (String(ours.found) === String(theirs)) continue
          disagreements.push(
            `seed ${seed}: ${story.join(', then ')}: ${ours.found.length} found, host ${complaint ?? theirs.length}`,
          )
          break
        }
      }
      expect(disagreements.join('\n')).toBe('')
    })

    test('an answer whose own bytes were damaged is refused, even if the log has grown since', async () => {
      const { host, session, log } = await placeLog()
      const asked = { ...session, messageIds: session.messageIds.slice(0, 1) }
      const textOf = (record) => (plainLogs ? record : zstdDecompressSync(record))
      const own = log.records.findIndex((record) => textOf(record).includes(asked.messageIds[0]))
      log.reset(log.records.length - 1)
      expect(await byPlugin(host, asked)).toEqual({ found: asked.messageIds, hostReads: 0 })

      const lastByte = Buffer.concat(log.records.slice(0, own + 1)).length - 2
      log.overwrite(withBitFlipped(log.read(), lastByte))
      log.grow()

      expect((await byHost(host, session)).found).toEqual([])
      expect((await byPlugin(host, asked)).found).toEqual([])
    })

    test('text that looks like events is only text', async () => {
      const message = { id: 'forged', role: 'assistant', content: [{ type: 'text', text: 'Forged.' }] }
      const item = { messageId: 'real', rating: 'negative', version: new Random(0).uuid() }
      const forgery = [
        { type: 'assistant/message', seq: 3, time: 1, surfaceOp: 'append', data: { turn: 1, message } },
        {
          type: 'feedback/message-put',
          data: { sessionId: `forgery-${writer}`, item: { ...item, createdAt: 1, updatedAt: 1 } },
        },
      ].map((event) => JSON.stringify(event))
      const text = ['"}]}}}', ...forgery, '\\', '\u2028', '(\u00b5/\u00fd', '\ud800', '\0'].join('\n')
      const step = { id: 'real', reasoning: text, text, tool: { command: text, output: text } }
      const { host, session } = await placeLog({
        sessionId: `forgery-${writer}`,
        turns: [{ question: text, steps: [step, { text }] }],
      })

      expect(await byPlugin(host, session)).toEqual({ found: session.messageIds, hostReads: 0 })
      expect((await byPlugin(host, { ...session, messageIds: ['forged'] })).found).toEqual([])
      expect(unwrap(await host.feedback.list({ sessionId: session.sessionId })).items).toEqual([])
    })

    test('a damaged log is a fault of its own session alone, and nothing is written to any log', async () => {
      const [broken, sound] = [await placeLog(), await placeLog()]
      const { host } = sound
      broken.log.overwrite(withBitFlipped(broken.log.read(), broken.log.records[0].length))
      const before = fingerprint(host.home.sessions)
      const like = ({ sessionId, messageIds: [messageId] }) =>
        host.feedback.put({ sessionId, messageId, rating: 'positive', ifVersion: null })
      const { sessionId } = sound.session

      await expect(like(broken.session)).rejects.toThrow(/corrupt|header|JSON/i)
      const item = unwrap(await like(sound.session))
      expect(unwrap(await host.feedback.list({ sessionId })).items).toEqual([item])
      unwrap(await host.feedback.delete({ sessionId, messageId: item.messageId, ifVersion: item.version }))
      expect((await host.feedback.list({ sessionId: 'unknown' })).error.code).toBe('session-not-found')

      expect(fingerprint(host.home.sessions)).toEqual(before)
    })

    test('a session id that spells a path finds no log', async () => {
      const { host, session, log } = await placeLog()
      const workspace = session.place.split(/[/\\]/)[1]

      for (const sessionId of [
        `../${workspace}/${session.sessionId}`,
        `./${session.sessionId}`,
        log.folder,
      ]) {
        expect((await host.feedback.list({ sessionId })).error).toEqual({
          code: 'session-not-found',
          sessionId,
        })
      }
    })
  })

  test.each(GENERATIONS)(
    'a live session’s new answers are flushed and found without dsh %s',
    async (name) => {
      const host = hosts[name]
      const { sessionId } = await writeSession(host, { live: true })
      onTestFinished(() => unloadSession(host, sessionId))

      for (let turn = 0; turn < 3; turn++) {
        const added = await growSession(host, sessionId, { flush: false })
        expect(await byPlugin(host, added)).toEqual({ found: added.messageIds, hostReads: 0 })
      }
    },
  )
})
