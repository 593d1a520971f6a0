/** The browser's model of an answer, against Remotes whose every reply the test gives by hand. */
import { setImmediate as settle } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { Answers } from '../../js/browser/model/answers.ts'
import { Conversation } from '../../js/browser/model/conversation.ts'
import { stubBrowser } from '../support/browser-globals.mjs'

const item = (version, rating, details) => ({ messageId: 'm', version, rating, ...details })
const ok = (value) => ({ ok: true, value })
const listed = (...items) => ok({ items })
const conflict = (current) => ({ ok: false, error: { code: 'version-conflict', current } })

/** A conversation on screen. With `items`, its first `list` has been answered. */
async function setUp(items) {
  const calls = []
  const gated = (method) => (request) =>
    new Promise((resolve, reject) => calls.push({ method, request, resolve, reject }))
  const remotes = {
    messageFeedback: { list: gated('list') },
    localFeedback: {
      list: gated('records'),
      rate: gated('rate'),
      record: gated('record'),
      delete: gated('delete'),
      undelete: gated('undelete'),
    },
  }
  stubBrowser()
  const announce = vi.fn()
  const answers = new Answers(remotes, announce)
  const conversation = new Conversation('s', remotes, answers)
  const answer = answers.of({ sessionId: 's', messageId: 'm' })
  const leave = conversation.show('m')

  /** The methods of the calls that wait for a reply. */
  const waiting = () => settle().then(() => calls.map((call) => call.method))

  /** Answers the first call of `method` that waits, and gives its request. */
  async function reply(method, outcome) {
    const index = (await waiting()).indexOf(method)
    expect(index, `a call of ${method}`).not.toBe(-1)
    const [{ request, resolve, reject }] = calls.splice(index, 1)
    if (outcome instanceof Error) reject(outcome)
    else resolve(outcome)
    // A stock list and a conflict are each followed by a call for the whole records.
    if (outcome.value?.items) await reply('records', { ratings: outcome.value.items })
    if (outcome.error?.current) await reply('record', ok(outcome.error.current))
    await settle()
    return request
  }

  /** Answers the two calls of a removal, and gives the request of the second. */
  const removes = (whole, outcome = ok({ absent: true })) =>
    reply('record', ok(whole)).then(() => reply('delete', outcome))

  if (items) await reply('list', listed(...items))
  const state = () => answer.getSnapshot()
  return { conversation, answers, answer, state, waiting, reply, removes, leave, announce }
}

describe('reading', () => {
  test('one list serves every answer, even one that appears later', async () => {
    const { conversation, answers, reply, waiting } = await setUp()
    conversation.show('m')
    await reply('list', listed({ ...item('v1', 'negative'), messageId: 'older' }))
    conversation.show('older')

    expect(answers.of({ sessionId: 's', messageId: 'older' }).getSnapshot().opinion.rating).toBe('negative')
    expect(await waiting()).toEqual([])
  })

  test('a burst of changes during a read costs one more read', async () => {
    const { conversation, reply, waiting, state } = await setUp()
    await waiting()
    for (let change = 0; change < 5; change++) conversation.refresh()
    await reply('list', listed())
    await reply('list', listed(item('v1', 'positive')))

    expect(state().opinion.rating).toBe('positive')
    expect(await waiting()).toEqual([])
  })

  test('a conversation off screen is read again only when it returns', async () => {
    const { conversation, leave, waiting } = await setUp([])
    leave()
    conversation.refresh()
    expect(await waiting()).toEqual([])

    conversation.show('m')
    expect(await waiting()).toEqual(['list'])
  })

  test('a failed read keeps what was shown, and the next one clears the failure', async () => {
    const { conversation, reply, state } = await setUp([item('v1', 'positive')])
    conversation.refresh()
    await reply('list', new Error('No room. [database-full]'))
    expect(conversation.getSnapshot().failure).toBe('database-full')
    expect(state().opinion.rating).toBe('positive')

    conversation.refresh()
    await reply('list', listed())
    expect(conversation.getSnapshot().failure).toBeUndefined()
    expect(state().opinion).toBeUndefined()
  })
})

describe('clicks', () => {
  test('a slow read does not take back a later click', async () => {
    const { conversation, answer, reply, state } = await setUp([])
    conversation.refresh()
    await settle()
    answer.toggle('positive')
    await reply('rate', ok(item('v1', 'positive')))
    await reply('list', listed())

    expect(state().opinion.rating).toBe('positive')
  })

  test('quick clicks show at once and go out in order, each with the version before it', async () => {
    const { answer, reply, removes, state, announce } = await setUp([])
    answer.toggle('positive')
    answer.toggle('negative')
    expect(state().opinion.rating).toBe('negative')
    answer.toggle('negative')

    expect(await reply('rate', ok(item('v1', 'positive')))).toMatchObject({ ifVersion: null })
    expect(state().opinion).toBeUndefined()
    expect(await reply('rate', ok(item('v2', 'negative')))).toMatchObject({ ifVersion: 'v1' })
    expect(await removes(item('v2', 'negative'))).toMatchObject({ ifVersion: 'v2' })
    expect(announce).toHaveBeenCalledTimes(3)
  })

  test('a click that beats the first read keeps the note that turns out to be there', async () => {
    const { answer, reply, state } = await setUp()
    answer.toggle('negative')
    await reply('rate', conflict(item('v1', 'positive', { note: 'kept', category: 'other' })))
    expect(state().opinion.rating).toBe('negative')

    const request = await reply('rate', ok(item('v2', 'negative')))
    expect(request).toMatchObject({ rating: 'negative', note: 'kept', category: 'other', ifVersion: 'v1' })
  })

  test('a second click on the chosen thumb brings the rating back whole', async () => {
    const whole = item('v1', 'positive', { note: 'kept', revisions: ['first', 'second'] })
    const { answer, reply, removes } = await setUp([whole])
    answer.toggle('positive')
    answer.toggle('positive')
    await removes(whole)

    expect(await reply('undelete', ok(whole))).toEqual({ rating: whole })
  })

  test('undo can be tried again after it failed, brings the draft back, and is then withdrawn', async () => {
    const whole = item('v1', 'negative', { note: 'why' })
    const { answer, reply, removes, state } = await setUp([whole])
    answer.type({ note: 'why not' })
    answer.toggle('negative')
    await removes(whole)
    answer.toggle('negative')
    await reply('undelete', new Error('offline'))
    expect(state()).toMatchObject({ opinion: undefined, draft: undefined, removed: 'negative' })

    answer.toggle('negative')
    await reply('undelete', ok(whole))
    expect(state()).toMatchObject({ opinion: whole, draft: { note: 'why not' }, removed: undefined })
  })

  test('a conflict shows what is stored, and drops the clicks behind it', async () => {
    const { answer, reply, state, waiting } = await setUp([item('v1', 'positive')])
    answer.toggle('negative')
    answer.toggle('negative')
    await reply('rate', conflict(item('v2', 'positive', { note: 'unseen' })))

    expect(state()).toMatchObject({ opinion: { note: 'unseen' }, problem: { code: 'version-conflict' } })
    expect(await waiting()).toEqual([])
  })

  test('a conflict with the very change that was wanted is no conflict', async () => {
    const { answer, reply, state } = await setUp([])
    answer.toggle('positive')
    await reply('rate', conflict(item('v1', 'positive')))

    expect(state()).toMatchObject({ opinion: { version: 'v1' }, problem: undefined })
  })
})

describe('drafts', () => {
  test('a draft survives a conflict, and the next save uses the version from the reply', async () => {
    const { answer, reply, state } = await setUp([item('v1', 'positive')])
    answer.type({ note: 'mine' })
    answer.save()
    await reply('rate', conflict(item('v2', 'negative', { note: 'theirs' })))
    expect(state()).toMatchObject({ draft: { note: 'mine' }, conflict: { note: 'theirs' } })

    answer.save()
    const request = await reply('rate', ok(item('v3', 'negative', { note: 'mine' })))
    expect(request).toMatchObject({ rating: 'negative', note: 'mine', ifVersion: 'v2' })
    expect(state()).toMatchObject({ conflict: undefined, draft: undefined, problem: undefined })
  })

  test('a draft outlives the removal of its rating elsewhere, and saving rates again', async () => {
    const { conversation, answer, reply, state } = await setUp([item('v1', 'negative')])
    answer.type({ note: 'mine' })
    conversation.refresh()
    await reply('list', listed())
    expect(state().conflict).toBeNull()

    answer.save()
    const request = await reply('rate', ok(item('v2', 'negative', { note: 'mine' })))
    expect(request).toMatchObject({ rating: 'negative', note: 'mine', ifVersion: null })
  })

  test('typing goes on when the browser’s storage is full', async () => {
    const { answer, state } = await setUp([item('v1', 'positive')])
    sessionStorage.setItem = () => {
      throw new DOMException('Full', 'QuotaExceededError')
    }
    answer.type({ note: 'mine' })

    expect(state().draft.note).toBe('mine')
  })

  test('a save whose reply was lost stops complaining once a read shows that it arrived', async () => {
    const { conversation, answer, reply, state } = await setUp([item('v1', 'positive')])
    answer.type({ note: 'mine' })
    answer.save()
    await reply('rate', new Error('connection lost'))
    expect(state()).toMatchObject({ draft: { note: 'mine' }, problem: { code: 'failed' } })

    conversation.refresh()
    await reply('list', listed(item('v2', 'positive', { note: 'mine' })))
    expect(state()).toMatchObject({ opinion: { note: 'mine' }, draft: undefined, problem: undefined })
  })

  test.each([
    ['a blank note clears the stored one', ' \n', null],
    ['any other note is sent as typed', ' padded \n', ' padded \n'],
  ])('%s', async (_, typed, sent) => {
    const { answer, reply } = await setUp([item('v1', 'positive', { note: 'old' })])
    answer.type({ note: typed })
    answer.save()

    expect((await reply('rate', ok(item('v2', 'positive', { note: sent ?? undefined })))).note).toBe(sent)
  })
})
