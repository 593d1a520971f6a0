/** `npm test`: every check, the quick ones first. `--fast` runs only the tests that need no dsh host. */
import { parseArgs } from 'node:util'
import { installAndBuild, step } from './steps.mjs'

const { fast } = parseArgs({ options: { fast: { type: 'boolean' } } }).values

installAndBuild()

if (!fast) {
  const { actionlint } = await import('../rig/tools.mjs')
  step('node', 'scripts/build.mjs', '--check')
  step('cargo', 'fmt', '--check')
  step('cargo', 'clippy', '--all-targets', '--all-features', '--', '-D', 'warnings')
  step('oxlint', '--deny-warnings')
  step('prettier', '--check', '.')
  step('tsc', '-p', '.')
  step('tsc', '-p', 'js/browser')
  step(await actionlint())
}

step('cargo', 'test')
step('jest', '--rootDir', '__test__/jest')
step('vitest', 'run', '--project', 'addon')

if (!fast) step('vitest', 'run', '--project', 'hosts', '--project', 'browser')
