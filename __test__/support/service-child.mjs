/** The program that `ServiceProcess` starts: a service over a home's log files, called over IPC. */
import { MessageFeedbackService } from '../../dist/index.js'
import { sidecarPath } from './stock.mjs'

const { home, user, ...options } = JSON.parse(process.argv[2])

const service = new MessageFeedbackService({
  path: home.database,
  maxNoteBytes: 1 << 20,
  host: {
    locate: async () => null,
    flush: async () => 'not-live',
    read: async () => null,
    logs: { root: home.sessions, fileName: 'session.v4.jsonl' },
    sidecar: async () => ({ file: sidecarPath(home) }),
    ratingsInLogs: true,
  },
  ...options,
})
// Only now, since that user may not be able to read the addon.
if (user !== undefined) process.setuid(user)

const methods = {
  list: (request) => service.list(request),
  put: (request) => service.put(request),
  delete: (request) => service.delete(request),
  query: ({ method, ...request }) => service.ratings[method](request),
  deleteById: (request) => service.ratings.delete(request),

  /** Adds one to the number in an answer's note, `times` times over, and gives each number that it stored. */
  async increment({ times, ...target }) {
    const stored = []
    for (let current = null; stored.length < times;) {
      const next = Number(current?.note ?? 0) + 1
      const ifVersion = current?.version ?? null
      const result = await service.put({ ...target, rating: 'positive', note: String(next), ifVersion })
      if (result.ok) stored.push(next)
      else if (result.error.code !== 'version-conflict') throw new Error(result.error.code)
      current = result.ok ? result.value : result.error.current
    }
    return stored
  },
}

process.on('message', ({ id, method, request }) =>
  methods[method](request).then(
    (value) => process.send({ id, value }),
    ({ code, message }) => process.send({ id, error: { code, message } }),
  ),
)
process.on('disconnect', () => service.close())
process.send({ id: 0 })
