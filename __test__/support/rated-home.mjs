/** A scratch home with the JavaScript API open on it, and quick ways to fill it with ratings. */
import { randomUUID } from 'node:crypto'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { MessageFeedbackService, openRatings } from '../../dist/index.js'
import { unwrap } from '../../rig/remote.mjs'
import { cliJson } from './cli.mjs'
import { writeLog } from './log-files.mjs'
import { scratchHome } from './scratch.mjs'

class RatedHome {
  /** The requests that reached the `read` callback of `service`. */
  hostReads = []
  #saved = new Map()

  constructor(folders) {
    Object.assign(this, folders)
    /** As a program without a host has it: conversations come from the log files. */
    this.ratings = openRatings({ home: this.path })
    /** As a host has it: conversations come through the `read` callback. */
    this.service = new MessageFeedbackService({
      path: this.database,
      maxNoteBytes: 8192,
      actor: 'rater',
      host: {
        locate: async ({ sessionId }) => ({ header: this.#saved.get(sessionId).header, live: false }),
        flush: async () => 'not-live',
        read: async (request) => {
          this.hostReads.push(request)
          const saved = this.#saved.get(request.sessionId)
          return saved ? { header: saved.header, events: saved.events } : null
        },
      },
    })
  }

  /** Stores a `SessionLog` as it stands, and gives the file's path. */
  save({ header, parentSession, format, events }) {
    const path = writeLog(this, { ...header, parentSession, format, events })
    this.#saved.set(header.id, { header, events: events.map((event, seq) => ({ ...event, seq })), path })
    return path
  }

  /** Removes a saved log. Its ratings stay. */
  lose({ id }) {
    rmSync(this.#saved.get(id).path)
    this.#saved.delete(id)
  }

  /**
   * Saves the log, rates one of its answers over any earlier rating, and gives the rating's record.
   * @param {{ note?: string, category?: string, at?: number | string }} [details] `at` sets the clock.
   */
  async rate(log, messageId, rating, { at, ...details } = {}) {
    this.save(log)
    const find = async () => {
      const { ratings } = await this.ratings.list({ filter: { session: log.id }, limit: 1000 })
      return ratings.find(
        (record) => record.messageId === messageId && record.sessionCreatedAt === log.header.createdAt,
      )
    }
    const ifVersion = (await find())?.version ?? null
    if (at !== undefined) vi.setSystemTime(at)
    const put = this.service.put({ sessionId: log.id, messageId, rating, ifVersion, ...details })
    unwrap(await put.finally(() => vi.useRealTimers()))
    return find()
  }

  /** Merges the text of a `jsonl` export, and gives the report. Throws unless every row was taken. */
  async import(text) {
    const file = join(this.scratch, 'import.jsonl')
    writeFileSync(file, text)
    return (await cliJson(this, ['import', file, '--actor', 'rater']))[0]
  }

  /**
   * Fills an empty home with ratings at once, and gives them as `list` would.
   * @param {object[]} rows Each has just the fields of a `jsonl` export that matter to the test.
   */
  async seed(rows) {
    const records = rows.map(({ createdAt = 0, ...fields }, index) => ({
      id: index + 1,
      sessionId: 'session',
      sessionCreatedAt: 0,
      messageId: `answer-${index + 1}`,
      rating: 'positive',
      version: randomUUID(),
      createdAt: new Date(createdAt).getTime(),
      updatedAt: new Date(createdAt).getTime(),
      ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)),
    }))
    await this.import(records.map((record) => `${JSON.stringify(record)}\n`).join(''))
    return records
  }

  async close() {
    await Promise.all([this.service.close(), this.ratings.close()])
  }
}

/** A `RatedHome` that lasts for one test. */
export function ratedHome() {
  const home = new RatedHome(scratchHome())
  onTestFinished(() => home.close())
  return home
}

/** Joins the chunks of an export into its `text`, beside its `report`. */
export async function collectExport(chunks) {
  const file = { text: '', report: undefined }
  for await (const { text, report } of chunks) Object.assign(file, { text: file.text + text, report })
  return file
}
