/** The least that each kind of work can cost on this machine, in milliseconds, with none of our code. */
import { randomUUID } from 'node:crypto'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { execa } from 'execa'
import { zstd } from '../rig/index.mjs'
import { median, repeat, timed } from './sampling.mjs'

const SAMPLES = 200

const sampled = (times, work) => repeat(times, async () => (await timed(work)).ms)

/** One table with no index, as durable as ours, on the file system that holds the homes. */
async function withBareTable(use) {
  const folder = await mkdtemp(join(tmpdir(), 'dsh-local-feedback-floor-'))
  const db = new DatabaseSync(join(folder, 'floor.sqlite3'))
  try {
    db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             CREATE TABLE ratings (id INTEGER PRIMARY KEY, rating TEXT)`)
    const insert = db.prepare('INSERT INTO ratings (rating) VALUES (?)')
    const rating = randomUUID().repeat(5)
    return await use(db, () => insert.run(rating))
  } finally {
    db.close()
    await rm(folder, { recursive: true })
  }
}

/** Samples of a durable commit of `rows` rows. */
export function commits(times = SAMPLES, rows = 1) {
  return withBareTable(async (db, insert) => {
    const commit = () => {
      db.exec('BEGIN IMMEDIATE')
      for (let row = 0; row < rows; row++) insert()
      db.exec('COMMIT')
    }
    // A WAL costs more to sync while it grows, which it does only until its first checkpoint.
    await sampled(1000, commit)
    return sampled(times, commit)
  })
}

export function rowRead() {
  return withBareTable(async (db, insert) => {
    const { lastInsertRowid } = insert()
    const select = db.prepare('SELECT * FROM ratings WHERE id = ?')
    return median(await sampled(SAMPLES, () => select.all(lastInsertRowid)))
  })
}

/** The host's flush of a live session that has nothing pending. */
export async function flush(host, sessionId) {
  const samples = await host.run(
    async (ctx, request, { load }) => {
      const sampling = await load(request.url)
      const session = ctx.sessions.get(request.sessionId)
      return sampling.repeat(request.times, () => sampling.timed(() => ctx.sessions.flush(session)))
    },
    { url: new URL('sampling.mjs', import.meta.url).href, sessionId, times: SAMPLES },
  )
  return median(samples.map(({ ms }) => ms))
}

/** A call over HTTP that does no work. */
export async function roundTrip(host) {
  return median(await sampled(SAMPLES, () => host.remote.call('localFeedback/settings', {})))
}

/** The zstd command reading, decoding and checking the logs on one thread, and keeping nothing. */
export async function decode(paths) {
  const command = await zstd()
  return (await timed(() => execa(command, ['--test', '--quiet', '--no-asyncio', ...paths]))).ms
}
