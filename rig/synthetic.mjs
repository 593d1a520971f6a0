/** Seeded sessions, written through the host but without its agent loop, so thousands are cheap. */
import { randomUUID } from 'node:crypto'

/** Code that runs inside a host can load this module and call `write`, `grow` and `unload` itself. */
export const SYNTHETIC_SESSIONS = new URL('in-host/synthetic-sessions.mjs', import.meta.url).href

/**
 * @typedef {object} Step One answer. With no reasoning, text or tool it is a usage-only record.
 * @property {string} [id]
 * @property {string} [reasoning]
 * @property {string} [text]
 * @property {{ command: string, output: string }} [tool]
 * @property {boolean} [replaces] Takes the place of the message before it. Only 0.1 allows that.
 *
 * @typedef {object} Turn
 * @property {string} question
 * @property {Step[]} steps
 * @property {string} [model]
 * @property {boolean} [compacts] The question takes the place of everything before it, as a summary does.
 *
 * @typedef {object} Content
 * @property {number} [messages] How many seeded answers to write; 1 by default.
 * @property {Turn[]} [turns] Written in place of seeded ones.
 * @property {string} [provider]
 * @property {string} [model]
 * @property {boolean} [flush] `false` skips the checkpoints: quicker, and a live session stays unflushed.
 *
 * @typedef {{ sessionId: string, questionIds: string[], messageIds: string[] }} Written
 */

/**
 * Writes a new session and unloads it, unless `live`. Text and ids follow `seed`, by default the session id.
 * @param {Content & { sessionId?: string, cwd?: string, createdAt?: number, seed?: string | number, live?: boolean }} [options]
 * @returns {Promise<Written>}
 */
export function writeSession(host, options) {
  const defaults = { sessionId: `session-${randomUUID()}`, cwd: host.home.workspace }
  return host.runExport(SYNTHETIC_SESSIONS, 'write', { ...defaults, ...options })
}

/**
 * Appends to a session written with `live`.
 * @param {Content} [content]
 * @returns {Promise<Written>} The new messages alone.
 */
export function growSession(host, sessionId, content) {
  return host.runExport(SYNTHETIC_SESSIONS, 'grow', { sessionId, ...content })
}

/** Flushes and unloads a session written with `live`. */
export function unloadSession(host, sessionId) {
  return host.runExport(SYNTHETIC_SESSIONS, 'unload', sessionId)
}
