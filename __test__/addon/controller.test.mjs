/** The browser's session controller, against a Remote whose every reply the test gives by hand. */
import { setImmediate as settle } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { SessionController } from '../../js/browser/model/controller.ts'

const item = (version, rating, details) => ({ messageId: 'm', version, rating, ...details })
const ok = (value) => ({ ok: true, value })
const listed = (...items) => ok({ items })
const conflict = (current) => ({ ok: false, error: { code: 'version-conflict', current } })

/** A controller on screen. With `items`, its first `list` has been answered. */
async function setUp(items) {
  const calls = []
  const gated = (method) => (request) =>
    new Promise((resolve, reject) => calls.push({ method, request, resolve, reject }))
  const remote = { list: gated('list'), put: gated('put'), delete: gated('delete') }
  const committed = vi.fn()
  const controller = new SessionController('s', remote, committed)
  const answer = controller.answer('m')
  const leave = controller.view()

  /** The methods of the calls that wait for a reply. */
  const waiting = () => settle().then(() => calls.map((call) => call.method))

  /** Answers the one call that waits, and gives its request. */
  async function reply(method, outcome) {
    expect(await waiting()).toEqual([method])
    const { request, resolve, reject } = calls.shift()
    if (outcome instanceof Error) reject(outcome)
    else resolve(outcome)
    await settle()
    return request
  }

  if (items) await reply('list', listed(...items))
  return { controller, answer, state: () => answer.getSnapshot(), waiting, reply, leave, committed }
}

function draft(answer, note) {
  answer.open()
  answer.type({ note })
}

describe('reading', () => {
  test('one list serves every answer, even one that appears later', async () => {
    const { controller, reply, waiting } = await setUp()
    controller.view()
    await reply('list', listed({ ...item('v1', 'negative'), messageId: 'older' }))
    controller.view()

    expect(controller.answer('older').getSnapshot().opinion.rating).toBe('negative')
    expect(await waiting()).toEqual([])
  })

  test('a burst of changes during a read costs one more read', async () => {
    const { controller, reply, waiting, state } = await setUp()
    await waiting()
    for (let change = 0; change < 5; change++) controller.invalidate()
    await reply('list', listed())
    await reply('list', listed(item('v1', 'positive')))

    expect(state().opinion.rating).toBe('positive')
    expect(await waiting()).toEqual([])
  })

  test('a conversation off screen is read again only when it returns', async () => {
    const { controller, leave, waiting } = await setUp([])
    leave()
    controller.invalidate()
    expect(await waiting()).toEqual([])

    controller.view()
    expect(await waiting()).toEqual(['list'])
  })

  test('a failed read keeps what was shown, and the next one clears the failure', async () => {
    const { controller, reply, state } = await setUp([item('v1', 'positive')])
    controller.invalidate()
    await reply('list', new Error('disk'))
    expect(controller.getSnapshot().failure.error.message).toBe('disk')
    expect(state().opinion.rating).toBe('positive')

    controller.invalidate()
    await reply('list', listed())
    expect(controller.getSnapshot().failure).toBeUndefined()
    expect(state().opinion).toBeUndefined()
  })
})

describe('clicks', () => {
  test('quick clicks show at once and go out in order, each with the version before it', async () => {
    const { answer, reply, state, committed } = await setUp([])
    answer.toggle('positive')
    answer.toggle('negative')
    expect(state().opinion.rating).toBe('negative')
    answer.toggle('negative')

    expect(await reply('put', ok(item('v1', 'positive')))).toMatchObject({ ifVersion: null })
    expect(state().opinion).toBeUndefined()
    expect(await reply('put', ok(item('v2', 'negative')))).toMatchObject({ ifVersion: 'v1' })
    expect(await reply('delete', ok({ absent: true }))).toMatchObject({ ifVersion: 'v2' })
    expect(committed).toHaveBeenCalledTimes(3)
  })

  test('a click that beats the first read keeps the note that the read brings', async () => {
    const { answer, reply, state } = await setUp()
    answer.toggle('negative')
    await reply('list', listed(item('v1', 'positive', { note: 'kept', category: 'other' })))
    expect(state().opinion.rating).toBe('negative')

    const request = await reply('put', ok(item('v2', 'negative')))
    expect(request).toMatchObject({ rating: 'negative', note: 'kept', category: 'other', ifVersion: 'v1' })
  })

  test('a double click on the chosen thumb loses no note', async () => {
    const { answer, reply } = await setUp([item('v1', 'positive', { note: 'kept' })])
    answer.toggle('positive')
    answer.toggle('positive')
    await reply('delete', ok({ absent: true }))

    expect(await reply('put', ok(item('v2', 'positive')))).toMatchObject({ note: 'kept', ifVersion: null })
  })

  test('undo can be tried again after it failed, and is withdrawn once it worked', async () => {
    const { answer, reply, state } = await setUp([item('v1', 'negative', { note: 'why' })])
    answer.toggle('negative')
    await reply('delete', ok({ absent: true }))
    answer.undo()
    await reply('put', new Error('offline'))
    expect(state().opinion).toBeUndefined()

    answer.undo()
    const request = await reply('put', ok(item('v2', 'negative', { note: 'why' })))
    expect(request).toMatchObject({ rating: 'negative', note: 'why', ifVersion: null })
    expect(state().removed).toBeUndefined()
  })

  test('a conflict shows what is stored, without a read, and drops the clicks behind it', async () => {
    const { answer, reply, state, waiting, committed } = await setUp([item('v1', 'positive')])
    answer.toggle('negative')
    answer.toggle('negative')
    await reply('put', conflict(item('v2', 'positive', { note: 'unseen' })))

    expect(state()).toMatchObject({ opinion: { note: 'unseen' }, problem: { code: 'version-conflict' } })
    expect(await waiting()).toEqual([])
    expect(committed).not.toHaveBeenCalled()
  })

  test('a conflict with the very change that was wanted is no conflict', async () => {
    const { answer, reply, state } = await setUp([])
    answer.toggle('positive')
    await reply('put', conflict(item('v1', 'positive')))

    expect(state()).toMatchObject({ opinion: { version: 'v1' }, problem: undefined })
  })
})

describe('drafts', () => {
  test('a draft survives a conflict, and the next save uses the version from the reply', async () => {
    const { answer, reply, state } = await setUp([item('v1', 'positive')])
    draft(answer, 'mine')
    answer.save()
    await reply('put', conflict(item('v2', 'negative', { note: 'theirs' })))
    expect(state()).toMatchObject({ editing: true, draft: { note: 'mine' }, opinion: { note: 'theirs' } })

    answer.save()
    const request = await reply('put', ok(item('v3', 'negative', { note: 'mine' })))
    expect(request).toMatchObject({ rating: 'negative', note: 'mine', ifVersion: 'v2' })
    expect(state()).toMatchObject({ editing: false, draft: undefined, problem: undefined })
  })

  test('a save that waits behind a read does not overwrite the note which that read brings', async () => {
    const { controller, answer, reply, state, waiting } = await setUp([item('v1', 'positive')])
    draft(answer, 'mine')
    controller.invalidate()
    answer.save()
    await reply('list', listed(item('v2', 'positive', { note: 'theirs' })))

    expect(await waiting()).toEqual([])
    expect(state()).toMatchObject({
      saving: false,
      draft: { note: 'mine' },
      problem: { current: { note: 'theirs' } },
    })
  })

  test('a draft outlives the removal of its rating elsewhere, and saving rates again', async () => {
    const { controller, answer, reply, state } = await setUp([item('v1', 'negative')])
    draft(answer, 'mine')
    controller.invalidate()
    await reply('list', listed())
    expect(state().problem).toEqual({ code: 'version-conflict', current: null })

    answer.save()
    const request = await reply('put', ok(item('v2', 'negative', { note: 'mine' })))
    expect(request).toMatchObject({ rating: 'negative', note: 'mine', ifVersion: null })
  })

  test('an editor in which nothing was typed follows a change made elsewhere', async () => {
    const { controller, answer, reply, state } = await setUp([item('v1', 'positive', { note: 'old' })])
    answer.open()
    controller.invalidate()
    await reply('list', listed(item('v2', 'positive', { note: 'new' })))

    expect(state()).toMatchObject({ editing: true, draft: { note: 'new' }, problem: undefined })
  })

  test('a save whose reply was lost stops complaining once a read shows that it arrived', async () => {
    const { controller, answer, reply, state } = await setUp([item('v1', 'positive')])
    draft(answer, 'mine')
    answer.save()
    await reply('put', new Error('connection lost'))
    expect(state()).toMatchObject({ draft: { note: 'mine' }, problem: { code: 'fault' } })

    controller.invalidate()
    await reply('list', listed(item('v2', 'positive', { note: 'mine' })))
    expect(state()).toMatchObject({ opinion: { note: 'mine' }, problem: undefined })
  })

  test.each([
    ['a blank note clears the stored one', ' \n', undefined],
    ['any other note is sent as typed', ' padded \n', ' padded \n'],
  ])('%s', async (_, typed, sent) => {
    const { answer, reply } = await setUp([item('v1', 'positive', { note: 'old' })])
    draft(answer, typed)
    answer.save()

    expect((await reply('put', ok(item('v2', 'positive', { note: sent })))).note).toBe(sent)
  })
})
