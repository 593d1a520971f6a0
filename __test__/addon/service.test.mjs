import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'

import { FeedbackError, MessageFeedbackService, openRatings } from '../../dist/index.js'
import { serviceForTest } from '../support/service.mjs'

describe('results', () => {
  test('are fresh, deeply frozen, and leave out what is absent', async () => {
    const { service, like, sessionId } = serviceForTest()
    const put = await service.put({ ...like, note: undefined, extra: () => 'ignored' })
    expect(Object.keys(put.value)).toEqual(['messageId', 'rating', 'version', 'createdAt', 'updatedAt'])

    const [first, second] = [await service.list({ sessionId }), await service.list({ sessionId })]
    const conflict = await service.put(like)
    expect(first).toStrictEqual({ ok: true, value: { items: [put.value] } })
    expect(conflict).toStrictEqual({ ok: false, error: { code: 'version-conflict', current: put.value } })
    expect(first.value.items[0]).not.toBe(second.value.items[0])
    const parts = [
      put,
      put.value,
      first.value,
      first.value.items,
      first.value.items[0],
      conflict.error.current,
    ]
    expect(parts.map(Object.isFrozen)).not.toContain(false)
  })

  test('take their times from Date.now, so fake timers work', async () => {
    const { service, like } = serviceForTest()
    vi.useFakeTimers({ now: 5000 })
    onTestFinished(() => vi.useRealTimers())
    const { value } = await service.put(like)
    vi.setSystemTime(10)
    const edited = await service.put({ ...like, rating: 'negative', ifVersion: value.version })
    expect(edited.value).toMatchObject({ rating: 'negative', createdAt: 5000, updatedAt: 5000 })
  })

  test('follow the order of the calls, even when none is awaited', async () => {
    const { service, session, like, sessionId } = serviceForTest()
    const ids = Array.from({ length: 200 }, () => session.addTurn())
    const calls = ids.flatMap((messageId) => [
      service.put({ ...like, messageId }),
      service.list({ sessionId }),
    ])
    const closed = service.close()
    await expect(service.list({ sessionId })).rejects.toMatchObject({ code: 'closed' })

    const lists = (await Promise.all(calls)).filter((_, place) => place % 2 === 1)
    expect(lists.map(({ value }) => value.items.length)).toEqual(ids.map((_, place) => place + 1))
    expect(lists.at(-1).value.items.map(({ messageId }) => messageId)).toEqual(ids)
    await closed
  })
})

describe('text', () => {
  test('is blank exactly when JavaScript would trim it to nothing', async () => {
    const { service, like } = serviceForTest()
    const characters = Array.from({ length: 0x10000 }, (_, unit) => String.fromCharCode(unit))
    const suspects = characters.filter((character) => /[\s\p{Z}\p{Cc}\p{Cf}]/u.test(character))
    const results = await Promise.all(suspects.map((note) => service.put({ ...like, sessionId: '', note })))
    const blank = suspects.filter((_, place) => results[place].error.code === 'note-blank')
    expect(blank).toEqual(characters.filter((character) => character.trim() === ''))
  })

  test('in a note is kept as typed, but for lone surrogates, and is measured in UTF-8', async () => {
    const { service, like, sessionId } = serviceForTest({ maxNoteBytes: 16 })
    const { error } = await service.put({ ...like, note: '\ud800'.repeat(6) })
    expect(error).toEqual({ code: 'note-too-large', maxBytes: 16, actualBytes: 18 })
    await service.put({ ...like, note: ' a\0\udc00错👎\r\n' })
    expect((await service.list({ sessionId })).value.items[0].note).toBe(' a\0\ufffd错👎\r\n')
  })

  test('in ids is kept exactly, so ids that differ in a lone surrogate stay apart', async () => {
    const { service, host, like } = serviceForTest()
    const ids = ['x\ud800', 'x\udc00', 'x\ufffd', 'x\0y', 'x\0z']
    for (const id of ids) {
      host.createSession({ id, createdAt: 1 }).addTurn({ messageId: id })
      await service.put({ ...like, sessionId: id, messageId: id })
    }
    const lists = await Promise.all(ids.map((sessionId) => service.list({ sessionId })))
    expect(lists.map(({ value }) => value.items.map(({ messageId }) => messageId))).toEqual(
      ids.map((id) => [id]),
    )
  })
})

describe('mistakes', () => {
  test.each([
    ['sessionId', 7],
    ['sessionId', new Date(0)],
    ['sessionId', 'x'.repeat(20_000)],
    ['messageId', undefined],
    ['rating', 'meh'],
    ['note', null],
    ['note', () => 'text'],
    ['note', 1n],
    ['category', 'bugs'],
    ['ifVersion', undefined],
    ['ifVersion', NaN],
  ])('in a request reject with a TypeError naming %s, and store nothing (%#)', async (field, value) => {
    const { service, like, sessionId } = serviceForTest()
    const error = await service.put({ ...like, [field]: value }).catch((thrown) => thrown)
    expect(error).toBeInstanceOf(TypeError)
    expect(error.message).toContain(field)
    expect((await service.list({ sessionId })).value.items).toEqual([])
  })

  test.each([[undefined], [null], ['id'], [['id']]])(
    'of passing %j as the request reject',
    async (request) => {
      await expect(serviceForTest().service.list(request)).rejects.toThrow(/request: expected an object/)
    },
  )

  test.each([
    ['maxNoteBytes', undefined],
    ['maxNoteBytes', 0],
    ['maxNoteBytes', 1.5],
    ['maxNoteBytes', 2 ** 53],
    ['maxNoteBytes', '8192'],
    ['path', ''],
    ['journalMode', 'off'],
    ['onChange', 'log'],
    ['host', {}],
    ['maxNoteByte', 1],
  ])('in the options throw a TypeError naming %s (%#)', (option, value) => {
    const { options } = serviceForTest()
    const make = () => new MessageFeedbackService({ ...options, [option]: value })
    expect(make).toThrow(TypeError)
    expect(make).toThrow(option)
  })
})

describe.each(['locate', 'flush', 'read'])('a %s callback', (callback) => {
  test.each([[new RangeError('mine')], [{ code: 7 }], ['text'], [undefined]])(
    'that throws or rejects with %o gives the caller that very thing',
    async (thrown) => {
      const { service, host, like } = serviceForTest()
      vi.spyOn(host, callback)
        .mockImplementationOnce(() => {
          throw thrown
        })
        .mockRejectedValueOnce(thrown)
      await expect(service.put(like)).rejects.toBe(thrown)
      await expect(service.put(like)).rejects.toBe(thrown)
      expect((await service.put(like)).ok).toBe(true)
    },
  )

  test.each([[undefined], [42], [{ header: null }]])(
    'that answers %j is a fault, not a refusal',
    async (answer) => {
      const { service, host, like } = serviceForTest()
      vi.spyOn(host, callback).mockReturnValueOnce(answer)
      const error = await service.put(like).catch((thrown) => thrown)
      expect(error).toBeInstanceOf(FeedbackError)
      expect(error).toMatchObject({ code: 'host-answer', message: expect.stringContaining(callback) })
    },
  )

  test('that never settles times out, and the next call goes ahead', async () => {
    const { service, host, like } = serviceForTest({ hostTimeoutMs: 1000 })
    vi.spyOn(host, callback).mockReturnValueOnce(new Promise(() => {}))
    const [stuck, next] = await Promise.allSettled([service.put(like), service.put(like)])
    expect(stuck.reason.code).toBe('host-timeout')
    expect(next.value.ok).toBe(true)
  })
})

test('a listener hears of each commit before its caller does, and cannot spoil or stall it', async () => {
  const onChange = vi
    .fn()
    .mockImplementationOnce(JSON.parse)
    .mockReturnValueOnce(new Promise(() => {}))
  const { service, like, sessionId } = serviceForTest({ onChange })
  const { value: item } = await service.put(like)
  expect(onChange.mock.calls).toEqual([[{ kind: 'put', sessionId, item }]])

  const current = { ...like, ifVersion: item.version }
  await Promise.all([
    service.put(current),
    service.put(like),
    service.delete(current),
    service.delete(current),
  ])
  expect(onChange.mock.calls.slice(1)).toEqual([[{ kind: 'delete', sessionId, messageId: like.messageId }]])
})

test('the database and its folder are for their owner alone', async () => {
  const { service, like, options } = serviceForTest()
  await service.put(like)
  const paths = [dirname(options.path), options.path, `${options.path}-wal`, `${options.path}-shm`]
  expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600, 0o600, 0o600])
})

test('a rollback journal needs no shared memory, and the command line keeps it', async () => {
  const { service, like, options } = serviceForTest({ journalMode: 'delete' })
  await service.put(like)
  const ratings = openRatings({ database: options.path })
  onTestFinished(() => ratings.close())
  expect((await ratings.list()).ratings).toHaveLength(1)
  expect(statSync(`${options.path}-shm`, { throwIfNoEntry: false })).toBeUndefined()
})
