/** Among very many sessions: the first page of the review queue, and comparing two models. */
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { rename, utimes } from 'node:fs/promises'
import { execa } from 'execa'
import { seedRatings } from '../../rig/index.mjs'
import { cloneLog, LAST_ANSWER, LAST_QUESTION, seededLog } from '../fixtures/logs.mjs'
import { withHosts } from '../hosts.mjs'
import { withInterfaces } from '../interfaces.mjs'
import { count, multiple, printTable } from '../report.mjs'
import { interleave, timed } from '../sampling.mjs'

const PAGE = 50
/** Sessions lie this far apart, so that one's times differ from the next one's in their first digits alone. */
const APART_MS = 1_000_000

/** Each is older than the one before. Two in a row end on one prompt, and the first one's answer is liked. */
async function addSessions(host, log, copies) {
  const era = Math.floor(log.createdAt / APART_MS)
  const sessions = Array.from({ length: copies }, (_, index) => ({
    sessionCreatedAt: log.createdAt - index * APART_MS,
    workspace: host.home.workspace,
    messageId: randomUUID(),
    model: `model-${index % 2}`,
    rating: index % 2 ? 'negative' : 'positive',
  }))
  const clones = await cloneLog(host, log, copies, (index) => ({
    replacements: {
      [`":${era}`]: `":${era - index}`,
      '"synthetic"': `"${sessions[index].model}"`,
      [LAST_QUESTION]: `Question ${Math.floor(index / 2)}`,
      [LAST_ANSWER]: `Answer ${index}`,
      ...Object.fromEntries(log.messageIds.map((id) => [id, randomUUID()])),
      [log.messageIds.at(-1)]: sessions[index].messageId,
    },
  }))
  for (const [index, { path }] of clones.entries()) {
    const written = new Date(sessions[index].sessionCreatedAt + 60_000)
    await utimes(path, written, written)
  }
  await host.stop()
  const rating = (session, index) => ({
    ...session,
    sessionId: clones[index].sessionId,
    createdAt: Date.now(),
  })
  await seedRatings(host, sessions.map(rating))
}

export async function breadth({ generation, size }) {
  const sessions = size(10_000, 1000)
  const log = await seededLog(generation, 10)
  const sample = (work) => interleave(size(11, 3), work, async (one) => (await timed(one)).ms)

  await withHosts(generation, [{}], async (host) => {
    await addSessions(host, log, sessions)
    await withInterfaces(host, async (_, ratings) => {
      const queue = await sample({
        ours: async () => assert.equal((await ratings.unrated({ limit: PAGE })).turns.length, PAGE),
        find: () => execa('find', [host.home.sessions, '-name', 'session*.zstd', '-size', '-1']),
      })

      const compare = async () => assert.equal((await ratings.compare({})).pairs[0].wins, sessions / 2)
      const first = await timed(compare)
      // Its facts are stored now, so it must not miss the logs.
      await rename(host.home.sessions, `${host.home.sessions}-away`)
      const counts = await sample({ compare, stats: () => ratings.stats({ by: 'model' }) })

      printTable(`Among ${count(sessions)} sessions with one rating each, dsh ${generation} (ms)`, [
        multiple(
          'the first page of --unrated, against listing and stat-ing the logs',
          queue.ours,
          queue.find,
          3,
        ),
        multiple('compare, against stats', counts.compare, counts.stats, 3),
        multiple('the first compare, which reads the logs', [first.ms], counts.stats),
      ])
    })
  })
}
