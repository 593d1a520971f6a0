import { readFileSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { HOST_READS } from '../support/host-reads.mjs'
import { GENERATIONS, growSession, hostForTest, unwrap, writeSession } from '../support/hosts.mjs'
import { pathOfLog, recordsOf } from './reader/log.mjs'

const CHECKSUM_FLAG = 0b100
const CHECKSUM_BYTES = 4

function withoutChecksum(frame) {
  const bare = Buffer.from(frame.subarray(0, -CHECKSUM_BYTES))
  bare[4] &= ~CHECKSUM_FLAG
  return bare
}

/** Has the back end describe its storage otherwise, and restarts the plugin so that it hears of that. */
async function disguiseStorage(host, place, maxNoteBytes) {
  await host.run((ctx, given) => {
    Object.getPrototypeOf(ctx.sessionPersistence).locate = () => given
  }, place)
  await host.home.configure([{ id: 'local-feedback', config: { maxNoteBytes } }])
  await expect.poll(() => host.remote.namespace('localFeedback').settings({})).toMatchObject({ maxNoteBytes })
}

async function expectToWorkThroughHost(host, { sessionId, messageIds: [messageId], questionIds }) {
  const readsBefore = await host.runExport(HOST_READS, 'readsOf', sessionId)
  const like = { sessionId, messageId, rating: 'positive', ifVersion: null }

  const item = unwrap(await host.feedback.put(like))
  expect(await host.runExport(HOST_READS, 'readsOf', sessionId)).toBeGreaterThan(readsBefore)
  expect(unwrap(await host.feedback.list({ sessionId })).items).toEqual([item])

  const extras = host.remote.namespace('localFeedback')
  const [{ id }] = (await extras.list({ filter: { session: sessionId } })).ratings
  expect(unwrap(await extras.show({ id }))).toMatchObject({
    model: 'synthetic',
    exchange: { available: true },
  })

  expect((await host.feedback.put({ ...like, messageId: questionIds[0] })).error.code).toBe(
    'target-not-found',
  )
  expect((await host.feedback.list({ sessionId: 'unknown' })).error.code).toBe('session-not-found')
  unwrap(await host.feedback.delete({ sessionId, messageId, ifVersion: item.version }))
}

describe.each(GENERATIONS)('dsh %s', (generation) => {
  test('a missing session is told from a failed read, whatever words the host’s error has', async () => {
    const host = await hostForTest(generation, { config: { directRead: false } })
    const { sessionId, messageIds } = await writeSession(host)
    // Each now fails in the other's words. `stat` has found the session by the time that it goes missing.
    await host.run((ctx, stored) => {
      const backend = Object.getPrototypeOf(ctx.sessionPersistence)
      const { stat } = backend
      if (stat) {
        backend.stat = async function (id) {
          return { header: { ...(await stat.call(this, stored)).header, id } }
        }
      }
      for (const name of stat ? ['open'] : ['inspect', 'readFrom']) {
        const original = backend[name]
        backend[name] = async function (id, ...rest) {
          if (id === stored) throw new Error(`session "${id}" not found`)
          return original.call(this, id, ...rest).catch((error) => {
            throw Object.assign(error, { message: 'something went wrong' })
          })
        }
      }
    }, sessionId)
    const like = { messageId: messageIds[0], rating: 'positive', ifVersion: null }

    expect((await host.feedback.put({ ...like, sessionId: 'absent' })).error.code).toBe('session-not-found')
    await expect(host.feedback.put({ ...like, sessionId })).rejects.toThrow('not found')
  })

  test('a log or a back end that the reader does not know is served through the host', async () => {
    const host = await hostForTest(generation)

    const unchecked = await writeSession(host)
    const path = await pathOfLog(host.home, unchecked.sessionId)
    writeFileSync(path, Buffer.concat(recordsOf(readFileSync(path)).map(withoutChecksum)))
    await expectToWorkThroughHost(host, unchecked)

    const places = [
      { kind: 'jsonl', path: `${host.home.sessions}/workspace/session/session.v9.cbor` },
      { kind: 'vault', path },
      undefined,
    ]
    for (const [index, place] of places.entries()) {
      await disguiseStorage(host, place, 100 + index)
      await expectToWorkThroughHost(host, await writeSession(host))
      const { sessionId } = await writeSession(host, { live: true })
      await expectToWorkThroughHost(host, await growSession(host, sessionId, { flush: false }))
    }
  })
})
