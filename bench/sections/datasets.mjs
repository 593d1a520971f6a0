/** Exporting training files, against decoding their logs, and in how much memory. */
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { seedRatings, WEB_GENERATIONS } from '../../rig/index.mjs'
import { cloneLog, firstQuestion, LAST_ANSWER, seededLog } from '../fixtures/logs.mjs'
import * as floors from '../floors.mjs'
import { withHosts } from '../hosts.mjs'
import { exportByCommand, withDownloads, withInterfaces } from '../interfaces.mjs'
import { putsDuring } from '../meanwhile.mjs'
import { count, multiple, printTable } from '../report.mjs'
import { forEachOf, interleave, timed } from '../sampling.mjs'

const MESSAGES = 50
/** Peak memory counts as not growing if ten times the sessions stay within this multiple. */
const FLAT = 1.2

/** For each format, the logs that it must read and the rows that it must write. */
const FORMATS = {
  kto: (sessions) => ({ read: sessions, rows: sessions.length }),
  sft: (sessions) => ({ read: sessions.filter(isLiked), rows: sessions.length / 2 }),
  dpo: (sessions) => ({ read: sessions, rows: sessions.length / 2 }),
}

const isLiked = ({ rating }) => rating === 'positive'

/** Pairs of sessions that say the same up to their last answer, which is liked in one and disliked in the other. */
async function addRatedSessions(host, log, copies) {
  const [batch, question] = [randomUUID(), firstQuestion(MESSAGES)]
  const messageIds = Array.from({ length: copies }, () => randomUUID())
  const clones = await cloneLog(host, log, copies, (index) => ({
    replacements: {
      [log.messageIds[0]]: randomUUID(),
      [question]: `Question ${Math.floor(index / 2)} of ${batch}`,
      [LAST_ANSWER]: `Answer ${index}`,
      [log.messageIds.at(-1)]: messageIds[index],
    },
  }))
  const sessions = clones.map((clone, index) => ({
    ...clone,
    messageId: messageIds[index],
    rating: index % 2 ? 'negative' : 'positive',
  }))
  const common = { sessionCreatedAt: log.createdAt, workspace: host.home.workspace, createdAt: Date.now() }
  await seedRatings(
    host,
    sessions.map(({ sessionId, messageId, rating }) => ({ ...common, sessionId, messageId, rating })),
  )
  return sessions
}

/** Each way to export, as a function of the format that gives the `ms` and the rows. */
const timersOf = (interfaces) =>
  forEachOf(interfaces, (source) => (format) => timed(() => source.export(format)))

async function timeRows(ways, sessions, rounds, goal) {
  const rows = await forEachOf(FORMATS, async (demands, format) => {
    const { read, rows: expected } = demands(sessions)
    const paths = read.map(({ path }) => path)
    const exporters = await forEachOf(ways, (way) => async () => {
      const { ms, value } = await way(format)
      assert.equal(value, expected)
      return ms
    })
    const { decode, ...times } = await interleave(
      rounds,
      { decode: () => floors.decode(paths), ...exporters },
      (sample) => sample(),
    )
    return Object.entries(times).map(([way, samples]) =>
      multiple(`${format} by the ${way}`, samples, decode, goal),
    )
  })
  return Object.values(rows).flat()
}

const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))'
/** A process inherits the peak of the one that forked it, so a shell stands between it and this one. */
const PEAK_LAUNCHER = ['sh', '-c', '"$@"; exit $?', 'sh', process.execPath, '--import', PRINT_PEAK]

function peakMegabytes(host, sessions) {
  return forEachOf(FORMATS, async (demands, format) => {
    const { rows, stderr } = await exportByCommand(host, format, PEAK_LAUNCHER)
    assert.equal(rows, demands(sessions).rows)
    const kibibytes = Number(stderr.split('\n').at(-1))
    return [(kibibytes * 1024) / 1e6]
  })
}

export async function datasets({ generation, size }) {
  const log = await seededLog(generation, MESSAGES)
  const few = size(200, 20)
  const many = few * 10

  await withHosts(generation, [{}], async (host) => {
    const sessions = await addRatedSessions(host, log, few)
    const against = `${few} sessions of ${MESSAGES} messages, against zstd alone, dsh ${generation} (ms)`
    const rounds = size(11, 1)
    printTable(
      `Exporting ${against}`,
      await withInterfaces(host, async (interfaces) =>
        timeRows(await timersOf(interfaces), sessions, rounds, 3),
      ),
    )
    if (WEB_GENERATIONS.includes(generation)) {
      const rows = await withDownloads(host, (page) => timeRows({ page }, sessions, size(3, 1)))
      printTable(`Downloading ${against}`, rows)
    }

    const withFew = await peakMegabytes(host, sessions)
    sessions.push(...(await addRatedSessions(host, log, many - few)))
    const withMany = await peakMegabytes(host, sessions)
    printTable(
      `Peak memory of the export command, ${count(many)} sessions against ${few}, dsh ${generation} (MB)`,
      Object.keys(FORMATS).map((format) => multiple(format, withMany[format], withFew[format], FLAT)),
    )

    const loads = { 'a kto export': (source) => source.export('kto') }
    printTable(
      `A put, against one with nothing else running, dsh ${generation} (ms)`,
      await withInterfaces(host, (interfaces) => putsDuring(host, loads, interfaces, size(3, 1))),
    )
  })
}
