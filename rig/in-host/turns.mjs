const watches = []

/** Starts listening for the end of a session's next turn. Gives the watch's number. */
export function watchTurn(ctx, sessionId) {
  const events = []
  const ended = new Promise((resolve) => {
    const stop = ctx.on('session/event', (session, event) => {
      if (sessionId !== undefined && session.id !== sessionId) return
      events.push(event)
      if (event.type !== 'turn/end') return
      stop()
      resolve({ session, events, reason: event.data.reason })
    })
  })
  return watches.push(ended) - 1
}

/** Waits until the watched turn has ended and is on disk, and gives the ids of its messages. */
export async function awaitTurn(ctx, watch) {
  const { session, events, reason } = await watches[watch]
  if (reason.kind !== 'completed') throw new Error(`The turn did not complete: ${JSON.stringify(reason)}`)
  await ctx.sessions.flush(session)

  const question = events.find(({ type, data }) => type === 'user/message' && data.source.kind === 'user')
  const messageIds = events
    .filter(({ type }) => type === 'assistant/message')
    .map(({ data }) => data.message.id)
  return { sessionId: session.id, questionId: question.data.id, messageIds, messageId: messageIds.at(-1) }
}
