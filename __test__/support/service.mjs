import { onTestFinished } from 'vitest'

import { MessageFeedbackService } from '../../dist/index.js'
import { MemoryHost } from '../../dist/testing.js'
import { scratchHome } from './scratch.mjs'

/** A service over one live session in memory. `like` is a first, positive rating of its answer. */
export function serviceForTest(overrides = {}) {
  const host = new MemoryHost()
  const session = host.createSession()
  const like = { sessionId: session.id, messageId: session.addTurn(), rating: 'positive', ifVersion: null }
  const options = { path: scratchHome().database, maxNoteBytes: 8192, host, ...overrides }
  const service = new MessageFeedbackService(options)
  onTestFinished(() => service.close())
  return { service, host, session, sessionId: session.id, like, options }
}
