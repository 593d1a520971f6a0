/** Session logs as they lie on disk, read without the host and without our package. */
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'

const LOG_NAME = /(^|\/)session(\.v\d+)?\.jsonl(\.zstd)?$/

/** The header and the stored rows of a log file. On 0.1 one row can pack many chunk events. */
export async function readLogFile(path, compressed = path.endsWith('.zstd')) {
  const bytes = await readFile(path)
  const text = new TextDecoder().decode(compressed ? zstdDecompressSync(bytes) : bytes)
  const [header, ...events] = text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
  return { path, bytes, text, header, events }
}

/** The paths of all logs in a home. */
export async function logPaths(home) {
  const names = await readdir(home.sessions, { recursive: true })
  return names.filter((name) => LOG_NAME.test(name)).map((name) => join(home.sessions, name))
}

/** One session's log, found by its header. It decodes the others on the way, so keep to small, sound homes. */
export async function readLog(home, sessionId) {
  for (const path of await logPaths(home)) {
    const log = await readLogFile(path)
    if (log.header.id === sessionId) return log
  }
  throw new Error(`No log of session ${sessionId} under ${home.sessions}`)
}
