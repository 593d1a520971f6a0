/**
 * Timed calls on a `messageFeedback`: the service inside a host, or its Remote from outside.
 * Each checks the answers, so that a quick refusal never counts as a quick success.
 */
import assert from 'node:assert/strict'
import { unwrap } from '../rig/remote.mjs'
import { repeat, sum, timed } from './sampling.mjs'

async function call(feedback, method, request) {
  const { ms, value } = await timed(() => feedback[method](request))
  return { ms, value: unwrap(value) }
}

/** Creates a rating, or reverses `current`, so that every put has something to store. */
async function put(feedback, { sessionId, messageId }, current) {
  const rating = current?.rating === 'positive' ? 'negative' : 'positive'
  const ifVersion = current?.version ?? null
  const result = await call(feedback, 'put', { sessionId, messageId, rating, ifVersion })
  assert.equal(result.value.rating, rating)
  assert.notEqual(result.value.version, ifVersion)
  return result
}

/** A function that changes one rating each time that it is called, and gives the milliseconds. */
async function editor(feedback, target) {
  const { items } = unwrap(await feedback.list({ sessionId: target.sessionId }))
  let current = items.find(({ messageId }) => messageId === target.messageId)
  return async () => {
    const { ms, value } = await put(feedback, target, current)
    current = value
    return ms
  }
}

export async function create(feedback, target) {
  return (await put(feedback, target)).ms
}

/** The longest time for which the event loop did not turn during a `create`. */
export async function stall(feedback, target) {
  let [longest, last, next] = [0, performance.now()]
  const turn = () => {
    const now = performance.now()
    longest = Math.max(longest, now - last)
    last = now
    next = setImmediate(turn)
  }
  turn()
  try {
    await create(feedback, target)
    // The turn in which the reply came counts too.
    await new Promise(setImmediate)
  } finally {
    clearImmediate(next)
  }
  return longest
}

/** Repeated puts on one message, after one that is not counted. */
export async function edits(feedback, { times, ...target }) {
  const edit = await editor(feedback, target)
  await edit()
  return repeat(times, edit)
}

export function lists(feedback, { sessionId, times = 1, items }) {
  return repeat(times, async () => {
    const { ms, value } = await call(feedback, 'list', { sessionId })
    assert.equal(value.items.length, items)
    return ms
  })
}

/** Creates, edits and deletes a rating of each message. */
export function lifecycles(feedback, { sessionId, messageIds }) {
  return repeat(messageIds.length, async (index) => {
    const target = { sessionId, messageId: messageIds[index] }
    const created = await put(feedback, target)
    const edited = await put(feedback, target, created.value)
    const deleted = await call(feedback, 'delete', { ...target, ifVersion: edited.value.version })
    return { create: created.ms, edit: edited.ms, delete: deleted.ms }
  })
}

/** Puts a second, with one caller on each session, who puts again as soon as it has its reply. */
export async function crowd(feedback, { sessionIds, messageId, forMs }) {
  const editors = await Promise.all(sessionIds.map((sessionId) => editor(feedback, { sessionId, messageId })))
  const deadline = performance.now() + forMs
  const keepEditing = async (edit) => {
    let puts = 0
    for (; performance.now() < deadline; puts++) await edit()
    return puts
  }
  const { ms, value } = await timed(() => Promise.all(editors.map(keepEditing)))
  return (sum(value) / ms) * 1000
}

/** Lists and rates each session once. */
export async function touch(feedback, { sessionIds, messageId }) {
  for (const sessionId of sessionIds) await edits(feedback, { sessionId, messageId, times: 0 })
}
