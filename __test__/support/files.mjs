/** What lies in a folder. Never for a database that this process has open: reading it drops its locks. */
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'

/** The size, time of change and digest of everything under `folder`, by relative path. */
export function fingerprint(folder) {
  const describe = (path) => {
    const stats = statSync(path, { bigint: true })
    const digest = stats.isFile() && createHash('sha256').update(readFileSync(path)).digest('hex')
    return { size: stats.size, changed: stats.ctimeNs, digest }
  }
  const names = ['.', ...readdirSync(folder, { recursive: true })]
  return Object.fromEntries(names.map((name) => [name, describe(join(folder, name))]))
}
