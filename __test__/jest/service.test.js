// A user's test, under Jest: by `require`, in a realm of its own, with the addon loaded more than once.
const { mkdtempSync, rmSync } = require('node:fs')
const { tmpdir } = require('node:os')
const { join } = require('node:path')

let folder, service, host, like

beforeEach(() => {
  jest.resetModules()
  const { MessageFeedbackService } = require('../../dist/index.js')
  const { MemoryHost } = require('../../dist/testing.js')
  folder = mkdtempSync(join(tmpdir(), 'dsh-local-feedback-'))
  host = new MemoryHost()
  service = new MessageFeedbackService({ path: join(folder, 'feedback.sqlite3'), maxNoteBytes: 100, host })
  const session = host.createSession()
  like = { sessionId: session.id, messageId: session.addTurn(), rating: 'positive', ifVersion: null }
})

afterEach(async () => {
  jest.useRealTimers()
  await service.close()
  rmSync(folder, { recursive: true })
})

test('a rating is stored, listed and deleted, under fake timers', async () => {
  jest.useFakeTimers({ now: 1234 })
  const { value: item } = await service.put(like)
  const { sessionId, messageId } = like
  expect(item).toStrictEqual({
    messageId,
    rating: 'positive',
    version: expect.any(String),
    createdAt: 1234,
    updatedAt: 1234,
  })
  expect(await service.list({ sessionId })).toStrictEqual({ ok: true, value: { items: [item] } })
  expect(await service.delete({ ...like, ifVersion: item.version })).toStrictEqual({
    ok: true,
    value: { absent: true },
  })
})

test('errors are those of the test’s own realm', async () => {
  await expect(service.put({ ...like, rating: 'meh' })).rejects.toBeInstanceOf(TypeError)
  const thrown = new Error('no disk')
  jest.spyOn(host, 'flush').mockRejectedValue(thrown)
  await expect(service.put(like)).rejects.toBe(thrown)
})
