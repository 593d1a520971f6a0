/** The plugin in a stand-in for the harness, for moments that a real one passes too quickly or too slowly. */
import { setMaxListeners } from 'node:events'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { apply } from '../../dist/index.js'
import { collectExport, ratedHome } from '../support/rated-home.mjs'

const MINUTE_MS = 60_000

/** `startSessions` provides the session services, and gives the function that takes them away. */
function applyPlugin(home, config) {
  const services = {
    typert: { register() {} },
    dshHomePath: (...segments) => join(home.path, ...segments),
    sessions: { get() {}, flush() {} },
    sessionPersistence: { stat: async () => {}, list: async () => [], open() {} },
  }
  const disposers = []
  const dispose = () => Promise.all(disposers.splice(0).map((disposer) => disposer()))
  let awaitingSessions
  const ctx = {
    get: (name) => services[name],
    provide: (name, service) => (services[name] = service),
    inject: (_names, start) => (awaitingSessions = start),
    effect: (start) => disposers.push(start()),
    on() {},
  }
  apply(ctx, config)
  onTestFinished(dispose)
  const startSessions = () => {
    awaitingSessions(ctx)
    return dispose
  }
  return { ...services, startSessions }
}

test('a call made while the host has no sessions is told to try again, and then works', async () => {
  const { messageFeedback, startSessions } = applyPlugin(ratedHome())
  const list = () => messageFeedback.list({ sessionId: 'any' })
  const notReady = {
    code: 'host-not-ready',
    message: expect.stringMatching(/Try again.* \[host-not-ready]$/),
  }

  await expect(list()).rejects.toMatchObject(notReady)
  const stopSessions = startSessions()
  expect((await list()).error.code).toBe('session-not-found')
  await stopSessions()
  await expect(list()).rejects.toMatchObject(notReady)
})

test('an unknown key of the configuration is named, beside the keys that there are', async () => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {})
  onTestFinished(() => printed.mockRestore())
  const { localFeedback, startSessions } = applyPlugin(ratedHome(), { directReed: false })
  startSessions()

  await expect(localFeedback.list({})).rejects.toThrow(
    'directReed: unknown key, expected one of path, maxNoteBytes, actor, journalMode, directRead, controls.',
  )
})

describe('an export through the Remote', () => {
  const COUNT = 2500
  const request = { format: 'jsonl' }

  async function remoteWithRatings() {
    const home = ratedHome()
    await home.seed(Array.from({ length: COUNT }, () => ({ note: 'long '.repeat(100) })))
    const { localFeedback, startSessions } = applyPlugin(home)
    startSessions()
    return localFeedback
  }

  test('waits for a stream’s reader however long it pauses, and for a puller a minute', async () => {
    const remote = await remoteWithRatings()
    vi.useFakeTimers()
    onTestFinished(() => vi.useRealTimers())
    const stream = remote.export(request, new AbortController().signal)
    await stream.next()
    const handle = await remote.exportStart(request)

    await vi.advanceTimersByTimeAsync(MINUTE_MS - 1)
    expect((await remote.exportNext(handle)).done).toBeLessThan(COUNT)
    await vi.advanceTimersByTimeAsync(MINUTE_MS)

    await expect(remote.exportNext(handle)).rejects.toThrow('no such export')
    expect((await collectExport(stream)).report.rows).toBe(COUNT)
  })

  test('stops at its signal, and makes room for another even if its reader never returns', async () => {
    const remote = await remoteWithRatings()
    const reading = new AbortController()
    setMaxListeners(0, reading.signal)
    const streams = Array.from({ length: 8 }, () => remote.export(request, reading.signal))
    await Promise.all(streams.map((stream) => stream.next()))
    await expect(remote.exportStart(request)).rejects.toMatchObject({ code: 'limit-exceeded' })

    reading.abort(new Error('left'))

    expect((await collectExport(remote.export(request))).report.rows).toBe(COUNT)
    await expect(streams[0].next()).rejects.toThrow('left')
    await expect(remote.export(request, reading.signal).next()).rejects.toThrow('left')
  })
})
