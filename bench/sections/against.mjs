/** This build against another, such as the last release: a put, 64 callers and a cold list. */
import { join } from 'node:path'
import { GrowingSession, PAUSE_MS } from '../fixtures/growing-session.mjs'
import { cloneLog, openSessions, seededLog } from '../fixtures/logs.mjs'
import { inProcess, withHosts } from '../hosts.mjs'
import { multiple, printTable } from '../report.mjs'
import { forEachOf, interleave } from '../sampling.mjs'
import { CALLERS } from './crowd.mjs'

const GOAL = 1.15
const WORKSPACES = 50

/** Each prepares a host, and gives the function that takes one round's samples there. */
const WORK = {
  async 'a put after the log grew, 200 messages'(host) {
    const session = new GrowingSession(host, await seededLog(host.generation, 200))
    return () => session.onNewAnswer(inProcess, 'create')
  },
  async 'a repeated put'(host, log) {
    const [sessionId] = await openSessions(host, log, 'cold')
    return () => inProcess(host, 'edits', { sessionId, messageId: log.messageIds[0], times: 20 })
  },
  async [`${CALLERS} callers, for each put`](host, log) {
    const sessionIds = await openSessions(host, log, 'cold', CALLERS)
    const request = { sessionIds, messageId: log.messageIds[0], forMs: 100 }
    return async () => 1000 / (await inProcess(host, 'crowd', request))
  },
  async [`a cold list among 1,000 sessions in ${WORKSPACES} workspaces`](host, log) {
    const [{ sessionId }] = await cloneLog(host, log, 1000, (index) => ({
      cwd: join(host.home.workspace, `project-${index % WORKSPACES}`),
    }))
    await inProcess(host, 'create', { sessionId, messageId: log.messageIds[0] })
    return () => inProcess(host, 'lists', { sessionId, items: 1, times: 20 })
  },
}

export async function against({ generation, size, otherBuild }) {
  const log = await seededLog(generation, 10)
  await withHosts(generation, [{}, { packageRoot: otherBuild }], async (ours, other) => {
    const rows = await forEachOf(WORK, async (prepare, work) => {
      const samplers = await forEachOf({ ours, other }, (host) => prepare(host, log))
      const samples = await interleave(size(100, 15), samplers, (sample) => sample())
      return multiple(work, samples.ours, samples.other, GOAL)
    })
    const sessions = await forEachOf({ ours, other }, (host) => new GrowingSession(host, log))
    const paused = await interleave(size(5, 2), sessions, (one) =>
      one.onNewAnswer(inProcess, 'create', PAUSE_MS),
    )
    rows.paused = multiple('a put after a pause', paused.ours, paused.other)
    printTable(`Against the build in ${otherBuild}, dsh ${generation} (ms)`, Object.values(rows))
  })
}
