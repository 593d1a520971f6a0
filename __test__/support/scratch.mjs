/** Folders that last for one test. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'

/** An empty dsh home with no host. `scratch` holds it, and stands in for the user's home folder. */
export function scratchHome() {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-local-feedback-')))
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }))
  const path = join(scratch, 'home')
  mkdirSync(path)
  return {
    scratch,
    path,
    sessions: join(path, 'sessions'),
    database: join(path, 'local-feedback', 'feedback.sqlite3'),
  }
}
