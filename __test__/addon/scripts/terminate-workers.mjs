// The addon is loaded only in workers at first, so each termination could unload it under its own threads.
import { once } from 'node:events'
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads'

const WORKERS = 12

async function open(path, id) {
  const { MessageFeedbackService } = await import('../../../dist/index.js')
  const host = new (await import('../../../dist/testing.js')).MemoryHost()
  const session = host.createSession({ id })
  const service = new MessageFeedbackService({ path, maxNoteBytes: 100, host })
  const put = () =>
    service.put({ sessionId: id, messageId: session.addTurn(), rating: 'positive', ifVersion: null })
  return { host, put }
}

if (isMainThread) {
  const path = process.argv[2]
  for (let round = 0; round < WORKERS; round++) {
    const worker = new Worker(new URL(import.meta.url), { workerData: { path, round } })
    await once(worker, 'message')
    await worker.terminate()
  }
  const { ok } = await (await open(path, 'main')).put()
  console.log(`${WORKERS} terminated, and a put ${ok ? 'still works' : 'is refused'}`)
} else {
  const { host, put } = await open(workerData.path, `worker-${workerData.round}`)
  await put()
  // Half of them die inside a callback, and half amid a stream of commits.
  if (workerData.round % 2 === 0) host.flush = () => new Promise(() => {})
  for (let call = 0; call < 200; call++) void put()
  parentPort.postMessage('busy', [])
}
