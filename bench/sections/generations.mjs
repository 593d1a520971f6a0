/** Ours on dsh 0.1.5 against ours on dsh 0.2, whose logs differ in format. */
import { GrowingSession } from '../fixtures/growing-session.mjs'
import { seededLog } from '../fixtures/logs.mjs'
import { inProcess, withHosts } from '../hosts.mjs'
import { multiple, printTable } from '../report.mjs'
import { forEachOf, interleave } from '../sampling.mjs'

/** On a slow machine, dsh 0.1.5 is still at work on a turn when the usual pause ends. */
const HOST_IDLE_MS = 100

export async function generations({ size }) {
  const setups = [{ generation: '0.1.5' }, { generation: '0.2' }]
  await withHosts(undefined, setups, async (older, newer) => {
    const sessions = await forEachOf(
      { older, newer },
      async (host) => new GrowingSession(host, await seededLog(host.generation, 2000)),
    )
    const putsAfter = (pauseMs) =>
      interleave(size(40, 9), sessions, (session) => session.onNewAnswer(inProcess, 'create', pauseMs))
    const [puts, later] = [await putsAfter(), await putsAfter(HOST_IDLE_MS)]
    printTable('On dsh 0.1.5, against dsh 0.2 (ms)', [
      multiple('put after the log grew, 2,000 messages', puts.older, puts.newer, 1.5),
      multiple(`the same, ${HOST_IDLE_MS} ms after the turn`, later.older, later.newer, 1.5),
    ])
  })
}
