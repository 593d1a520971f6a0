import { describe, expect, test } from 'vitest'
import { collectorForTest, createSession, hostForTest, prompt, readLog, unwrap } from '../support/hosts.mjs'

const NOTE = 'a private remark'
const QUESTION = 'a private question'

async function putEditAndDelete(host, target) {
  const created = unwrap(
    await host.feedback.put({ ...target, rating: 'positive', note: NOTE, ifVersion: null }),
  )
  const edit = { ...target, rating: 'negative', note: `${NOTE}, edited`, ifVersion: created.version }
  const edited = unwrap(await host.feedback.put(edit))
  unwrap(await host.feedback.delete({ ...target, ifVersion: edited.version }))
}

/** Rates a cold session and then a live one, with telemetry at its default, and reports what got out. */
async function tracesOfRating({ stock }) {
  const collector = await collectorForTest()
  const host = await hostForTest('0.2', { stock, collector })
  const sessionId = await createSession(host)
  const { messageId } = await prompt(host, sessionId, QUESTION)
  await host.restart()

  const before = await readLog(host.home, sessionId)
  await putEditAndDelete(host, { sessionId, messageId })
  const after = await readLog(host.home, sessionId)

  const second = await prompt(host, sessionId, 'Go on')
  await putEditAndDelete(host, { sessionId, messageId: second.messageId })
  await prompt(host, sessionId, 'Go on again')
  // Telemetry is batched, and shutting down sends whatever is waiting.
  await host.stop()

  return {
    coldLogChanged: !after.bytes.equals(before.bytes),
    noteInLog: (await readLog(host.home, sessionId)).text.includes(NOTE),
    noteSentToModel: host.model.requests.some(({ text }) => text.includes(NOTE)),
    uploads: collector.uploads,
  }
}

describe('dsh 0.2 with its default telemetry', () => {
  test('rating leaves the log as it was, uploads nothing and tells the model nothing', async () => {
    expect(await tracesOfRating({ stock: false })).toEqual({
      coldLogChanged: false,
      noteInLog: false,
      noteSentToModel: false,
      uploads: [],
    })
  })

  test('the stock plugin fails each of those checks', async () => {
    expect(await tracesOfRating({ stock: true })).toEqual({
      coldLogChanged: true,
      noteInLog: true,
      noteSentToModel: true,
      uploads: expect.arrayContaining([expect.stringContaining(NOTE), expect.stringContaining(QUESTION)]),
    })
  })
})
