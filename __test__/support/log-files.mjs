/** Small uncompressed session logs, for tests that have no host to write them. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

const escaped = (text) =>
  text.replace(/[^\w.-]/g, (unit) => `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`)

const workspaceFolder = (cwd) => `--${escaped(cwd.replace(/[/\\:]+/g, '-')).replace(/^-+/, '')}--`

/** The events of one question and its answer. */
export function turnEvents(turn, options) {
  const { messageId, question = 'A question', answer = 'An answer' } = options
  const { provider = 'test', model = 'test-model' } = options
  const message = (id, role, text, source) => ({ id, role, content: [{ type: 'text', text }], source })
  const asked = message(`question-${turn}`, 'user', question, { kind: 'user' })
  const answered = message(messageId, 'assistant', answer, { kind: 'model', provider, model })
  return [
    { type: 'turn/start', data: { turn } },
    { type: 'user/message', surfaceOp: 'append', data: asked },
    { type: 'assistant/message', surfaceOp: 'append', data: { turn, step: 1, message: answered } },
    { type: 'turn/end', data: { turn, reason: { kind: 'completed' } } },
  ]
}

/**
 * Writes a log where a host would, and gives its path. dsh 0.1.0 writes format 0, 0.1.5 format 3 and 0.2 format 4.
 * @param {{ sessions: string }} home
 * @param {{ id: string, cwd?: string, createdAt?: number, parentSession?: string, format?: 0 | 2 | 3 | 4, turns?: object[], events?: object[] }} session
 *   `turns` are options of `turnEvents`; `events` follow them. Events are numbered here.
 */
export function writeLog(home, session) {
  const { id, cwd = '/project', createdAt = 1, parentSession, format = 4, turns = [], events = [] } = session
  const header = { type: 'session', version: format, id, createdAt, cwd, parentSession, delegationDepth: 0 }
  if (format >= 2) header.isSeeded = false
  const rows = [...turns.flatMap((turn, index) => turnEvents(index + 1, turn)), ...events].map(
    ({ type, ...rest }, seq) => ({ type, seq, time: createdAt + seq, ...rest }),
  )
  const name = format === 0 ? 'session.jsonl' : `session.v${format}.jsonl`
  const path = join(home.sessions, workspaceFolder(cwd), escaped(id), name)
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, [header, ...rows].map((row) => `${JSON.stringify(row)}\n`).join(''))
  return path
}

/** Writes a session with `count` answers, and gives the `{ sessionId, messageId }` of each. */
export function writeAnswers(home, sessionId, count, session) {
  const targets = Array.from({ length: count }, (_, index) => ({
    sessionId,
    messageId: `answer-${index + 1}`,
  }))
  writeLog(home, { id: sessionId, turns: targets, ...session })
  return targets
}
