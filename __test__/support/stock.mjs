/** Ratings as the stock plugin stores them. */
import { randomUUID } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

export function stockItem(messageId, fields) {
  return { messageId, rating: 'positive', version: randomUUID(), createdAt: 1000, updatedAt: 1000, ...fields }
}

/** The events that dsh 0.2 logs, for `writeLog`. */
export const stockPut = (sessionId, item) => ({ type: 'feedback/message-put', data: { sessionId, item } })
export const stockDelete = (sessionId, messageId, time) => ({
  type: 'feedback/message-delete',
  time,
  data: { sessionId, messageId },
})

export const sidecarPath = (home) => join(home.path, 'storages', 'message_feedback.json')

/**
 * Writes dsh 0.1's sidecar, and gives its path.
 * @param {{ id: string, createdAt?: number, cwd?: string, items: unknown[] }[]} sessions
 *   The defaults are those of `writeLog`.
 */
export function writeSidecar(home, sessions) {
  const rows = sessions.map(({ id, createdAt = 1, cwd = '/project', items }) => [
    id,
    { session: { createdAt, cwd }, items },
  ])
  const tables = { sessions: Object.fromEntries(rows) }
  const path = sidecarPath(home)
  mkdirSync(dirname(path), { recursive: true })
  const unit = { name: 'message_feedback', version: 0 }
  writeFileSync(path, JSON.stringify({ unit, global: null, tables }, null, 2))
  return path
}
