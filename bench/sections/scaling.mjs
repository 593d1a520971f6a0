/** Ours against itself: a repeated put, as the session and the store grow. */
import { openSessions, seededLog } from '../fixtures/logs.mjs'
import { seededStore } from '../fixtures/stores.mjs'
import * as floors from '../floors.mjs'
import { inProcess, withHosts } from '../hosts.mjs'
import { count, multiple, printTable } from '../report.mjs'
import { interleave } from '../sampling.mjs'

const PUTS_A_ROUND = 50

async function putter(host, log, state) {
  const [sessionId] = await openSessions(host, log, state)
  // The closing answer is shorter than the others.
  const request = { sessionId, messageId: log.messageIds.at(-2), times: PUTS_A_ROUND }
  return Object.assign(() => inProcess(host, 'edits', request), { sessionId })
}

export async function scaling({ generation, size, longLogs }) {
  const [messages, ratings] = [longLogs ? 20_000 : 2000, size(1_000_000, 100_000)]
  const [shortLog, longLog] = [await seededLog(generation, 10), await seededLog(generation, messages)]
  const setups = [{ store: await seededStore(100) }, { store: await seededStore(ratings) }]

  await withHosts(generation, setups, async (withFew, withMany) => {
    const rows = []
    for (const state of ['cold', 'live']) {
      const putters = {
        short: await putter(withFew, shortLog, state),
        long: await putter(withFew, longLog, state),
        many: await putter(withMany, shortLog, state),
      }
      const bareCommit = async () => {
        const flush = state === 'live' ? await floors.flush(withFew, putters.short.sessionId) : 0
        return (await floors.commits(PUTS_A_ROUND)).map((commit) => commit + flush)
      }
      const { short, long, many, bare } = await interleave(
        size(10, 4),
        { ...putters, bare: bareCommit },
        (sample) => sample(),
      )
      rows.push(
        multiple(`${state}, against a bare commit${state === 'live' ? ' plus a flush' : ''}`, short, bare),
        multiple(`${state}, ${count(messages)} messages against 10`, long, short, 1.5),
        multiple(`${state}, ${count(ratings)} stored ratings against 100`, many, short, 1.5),
      )
    }
    printTable(`A repeated put, dsh ${generation} (ms)`, rows)
  })
}
