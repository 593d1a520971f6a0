/** What `npm start` and `npm test` share. It runs before any dependency is installed, so it imports none. */
import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'

const root = resolve(import.meta.dirname, '..')
const PATH = [join(root, 'node_modules/.bin'), process.env.PATH].join(delimiter)

/** Runs a command in the project's root, and ends this process if it fails. */
export function step(command, ...args) {
  const line = [command, ...args].join(' ')
  console.log(`\n$ ${line}`)
  const { status, error } = spawnSync(command, args, {
    cwd: root,
    env: { ...process.env, PATH },
    stdio: 'inherit',
    // npm and its launchers are batch files there.
    shell: process.platform === 'win32',
  })
  if (status === 0) return
  console.error(`\nFailed: ${line}${error ? ` (${error.message})` : ''}`)
  process.exit(status ?? 1)
}

const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0

/** Installs the development dependencies if they are missing or older than the lock file, then builds. */
export function installAndBuild() {
  if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
    step('npm', 'ci', '--ignore-scripts')
  }
  step('node', 'scripts/build.mjs')
}
