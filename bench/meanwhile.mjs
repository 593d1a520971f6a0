/** What a long read costs a put that is made meanwhile. */
import { setTimeout as delay } from 'node:timers/promises'
import { openSessions, seededLog } from './fixtures/logs.mjs'
import { inProcess } from './hosts.mjs'
import { multiple } from './report.mjs'
import { interleave } from './sampling.mjs'

/** What `measure` gives while `load` runs over and over. */
async function during(load, measure) {
  const measuring = new AbortController()
  const keepLoading = async () => {
    while (!measuring.signal.aborted) await load()
  }
  // The delay lets a command get past Node's own start.
  const measured = delay(60)
    .then(measure)
    .finally(() => measuring.abort())
  return (await Promise.all([measured, keepLoading()]))[0]
}

/** A row for each load by each interface. */
export async function putsDuring(host, loads, interfaces, rounds) {
  const log = await seededLog(host.generation, 10)
  const [sessionId] = await openSessions(host, log, 'live')
  const puts = () => inProcess(host, 'edits', { sessionId, messageId: log.messageIds[0], times: 100 })

  const loaded = Object.entries(interfaces).flatMap(([way, source]) =>
    Object.entries(loads).map(([name, load]) => [
      `during ${name} by the ${way}`,
      () => during(() => load(source), puts),
    ]),
  )
  const { idle, ...busy } = await interleave(
    rounds,
    { idle: puts, ...Object.fromEntries(loaded) },
    (sample) => sample(),
  )
  return Object.entries(busy).map(([work, samples]) => multiple(work, samples, idle, 2))
}
