/** Runs inside a host: its own reading of stored logs, and how often it has been asked for that. */

export const HOST_READS = import.meta.url

const counts = new Map()
let watching = false

/** How often the host has read a session's whole log since this was first called. */
export function readsOf(ctx, sessionId) {
  if (!watching) {
    const backend = Object.getPrototypeOf(ctx.sessionPersistence)
    const method = backend.readFrom ? 'readFrom' : 'open'
    const original = backend[method]
    backend[method] = function (id, ...rest) {
      counts.set(id, (counts.get(id) ?? 0) + 1)
      return original.call(this, id, ...rest)
    }
    watching = true
  }
  return counts.get(sessionId) ?? 0
}

async function storedEvents({ sessionPersistence }, sessionId) {
  if (sessionPersistence.readFrom) return (await sessionPersistence.readFrom(sessionId, 0)).events
  const handle = await sessionPersistence.open(sessionId, 'read')
  return handle
    .read()
    .then(({ events }) => events)
    .finally(() => handle.close())
}

/** The answers that the host finds in storage; none, with its complaint, if it cannot read the log. */
export async function answersByHost(ctx, sessionId) {
  try {
    const answers = (await storedEvents(ctx, sessionId)).filter(
      ({ type, surfaceOp, data }) =>
        type === 'assistant/message' && surfaceOp === 'append' && data.message.content.length > 0,
    )
    return { found: answers.map(({ data }) => data.message.id) }
  } catch (error) {
    return { found: [], complaint: error.message }
  }
}

/**
 * Which of `messageIds` the plugin would let be rated, and how often it had the host read the log.
 * Versions are checked last, so a conflict means that the answer was found, and nothing is stored.
 */
export async function answersByPlugin(ctx, { sessionId, messageIds }) {
  const readsBefore = readsOf(ctx, sessionId)
  const found = []
  for (const messageId of messageIds) {
    const request = { sessionId, messageId, rating: 'positive', ifVersion: 'never issued' }
    const result = await ctx.messageFeedback.put(request).catch(() => undefined)
    if (result?.error.code === 'version-conflict') found.push(messageId)
  }
  return { found, hostReads: readsOf(ctx, sessionId) - readsBefore }
}
