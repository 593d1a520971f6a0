import { MessageFeedbackService } from '../../../dist/index.js'
import { MemoryHost } from '../../../dist/testing.js'

const [path, ending] = process.argv.slice(2)
const host = new MemoryHost()
const session = host.createSession()
const service = new MessageFeedbackService({ path, maxNoteBytes: 100, host })

const request = { sessionId: session.id, messageId: session.addTurn(), rating: 'positive', ifVersion: null }
console.log((await service.put(request)).value.rating)
if (ending === 'close') await service.close()
