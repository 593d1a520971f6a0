/** Ours on dsh 0.1.5 against ours on dsh 0.2, whose logs differ in format. */
import { GrowingSession } from '../fixtures/growing-session.mjs'
import { seededLog } from '../fixtures/logs.mjs'
import { inProcess, withHosts } from '../hosts.mjs'
import { multiple, printTable } from '../report.mjs'
import { forEachOf, interleave } from '../sampling.mjs'

export async function generations({ size }) {
  const setups = [{ generation: '0.1.5' }, { generation: '0.2' }]
  await withHosts(undefined, setups, async (older, newer) => {
    const sessions = await forEachOf(
      { older, newer },
      async (host) => new GrowingSession(host, await seededLog(host.generation, 2000)),
    )
    const puts = await interleave(size(40, 9), sessions, (session) =>
      session.onNewAnswer(inProcess, 'create'),
    )
    printTable('On dsh 0.1.5, against dsh 0.2 (ms)', [
      multiple('put after the log grew, 2,000 messages', puts.older, puts.newer, 1.5),
    ])
  })
}
