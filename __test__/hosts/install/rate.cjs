const header = { id: 'session', createdAt: 1 }
const message = { id: 'answer', role: 'assistant', content: [{ type: 'text', text: 'Hello.' }] }

const host = {
  locate: async () => ({ header, live: false }),
  flush: async () => 'not-live',
  read: async () => ({
    header,
    events: [{ type: 'assistant/message', surfaceOp: 'append', data: { message } }],
  }),
}

/** Stores a rating with one service, and prints what a second one lists from the same file. */
module.exports = async function rate(MessageFeedbackService, note) {
  const open = () => new MessageFeedbackService({ path: `${note}.sqlite3`, maxNoteBytes: 100, host })

  const writer = open()
  await writer.put({ sessionId: header.id, messageId: message.id, rating: 'positive', note, ifVersion: null })
  await writer.close()

  const reader = open()
  console.log(JSON.stringify(await reader.list({ sessionId: header.id })))
  await reader.close()
}
