import { writeFile } from 'node:fs/promises'
import { beforeAll, describe, expect, test } from 'vitest'
import { GENERATIONS, hostForTest, readLog, unwrap, writeSession } from '../support/hosts.mjs'
import { checksRequests } from './parity/client.mjs'
import { transcriptOf } from './parity/scenario.mjs'

const SEED = process.env.PARITY_SEED ?? 'parity'

// Stock 0.1 opens every log in the home for each request about a cold session.
const RUN_TIMEOUT_MS = 20 * 60_000

const outcome = ({ method, answer }) => `${method} ${answer.fault ? 'fault' : (answer.error?.code ?? 'ok')}`

describe.each(GENERATIONS)('dsh %s', (generation) => {
  describe.each(['compressed', 'plain'])('with %s logs', { timeout: RUN_TIMEOUT_MS }, (logs) => {
    const run = (options) =>
      transcriptOf(generation, `${SEED} ${logs}`, { plainLogs: logs === 'plain', ...options })
    let stock

    beforeAll(async () => {
      stock = await run({ stock: true })
    }, RUN_TIMEOUT_MS)

    test('the seeded run has over 1,000 requests, and meets every outcome and every kind of session', () => {
      expect(stock.length).toBeGreaterThan(1000)
      const common = ['ok', 'session-not-found', ...(checksRequests(generation) ? ['fault'] : [])]
      expect(new Set(stock.map(outcome))).toEqual(
        new Set([
          ...common.map((code) => `list ${code}`),
          ...[...common, 'version-conflict'].flatMap((code) => [`delete ${code}`, `put ${code}`]),
          ...['target-not-found', 'note-blank', 'note-too-large'].map((code) => `put ${code}`),
        ]),
      )
      const rated = stock.filter((exchange) => outcome(exchange) === 'put ok').map(({ kind }) => kind)
      expect(new Set(rated)).toEqual(
        new Set(['real', 'live', 'cold', 'fork', 'reused', 'odd id', 'odd text', 'odd message ids']),
      )
    })

    test.each([true, false])(
      'every answer equals the stock plugin’s (directRead: %s)',
      async (directRead) => {
        const ours = await run({ config: { directRead } })
        // One at a time: after the first difference the two runs no longer send the same requests.
        for (const [index, exchange] of stock.entries())
          expect(ours[index], `request ${index}`).toEqual(exchange)
      },
    )
  })

  describe('differs from the stock plugin on purpose', () => {
    const onlyOn = (differing, stock, otherwise) => (generation === differing ? stock : otherwise)

    /** Starts a host with one stored answer, and gives a `put` of it whose fields can be overridden. */
    async function hostWithAnswer(options) {
      const host = await hostForTest(generation, options)
      const { sessionId, messageIds } = await writeSession(host)
      const request = { sessionId, messageId: messageIds[0], rating: 'positive', ifVersion: null }
      return { host, put: (fields) => host.remote.send('messageFeedback/put', { ...request, ...fields }) }
    }

    async function compare(observe) {
      return {
        stock: await observe(await hostWithAnswer({ stock: true })),
        ours: await observe(await hostWithAnswer()),
      }
    }

    test('a lone surrogate in a note becomes U+FFFD, and a category is kept on either host', async () => {
      const { stock, ours } = await compare(async ({ put }) =>
        unwrap(unwrap(await put({ note: 'a\ud800', category: 'other' }))),
      )
      expect([stock.note, stock.category]).toEqual(['a\ud800', onlyOn('0.1', undefined, 'other')])
      expect([ours.note, ours.category]).toEqual(['a\ufffd', 'other'])
    })

    test('the message for a malformed request names the field', async () => {
      const { stock, ours } = await compare(async ({ put }) => (await put({ rating: 'meh' })).error)
      expect(ours.message).toContain('rating')
      expect(stock?.code).toBe(checksRequests(generation) ? ours.code : undefined)
      expect(stock?.message ?? '').not.toContain('rating')
    })

    test('an empty session id is a missing session, never a fault', async () => {
      const { stock, ours } = await compare(({ put }) => put({ sessionId: '' }))
      expect(stock.ok).toBe(onlyOn('0.1', true, false))
      expect(unwrap(ours).error).toEqual({ code: 'session-not-found', sessionId: '' })
    })

    test('a damaged log is a fault of its own session alone', async () => {
      const { stock, ours } = await compare(async ({ host, put }) => {
        const { sessionId, messageIds } = await writeSession(host)
        const { path, bytes } = await readLog(host.home, sessionId)
        await writeFile(path, bytes.fill(0))
        return { damaged: (await put({ sessionId, messageId: messageIds[0] })).ok, sound: (await put()).ok }
      })
      expect(stock).toEqual({ damaged: false, sound: onlyOn('0.1', false, true) })
      expect(ours).toEqual({ damaged: false, sound: true })
    })
  })
})
