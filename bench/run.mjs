/** `npm run bench`: builds, unless `--no-build`, then runs `main.mjs` on a Node that has SQLite and zstd. */
import { join } from 'node:path'
import { installAndBuild, step } from '../scripts/steps.mjs'

const args = process.argv.slice(2)
if (!args.includes('--no-build')) installAndBuild()

const { hostNode } = await import('../rig/tools.mjs')
step(await hostNode(), join('bench', 'main.mjs'), ...args.filter((arg) => arg !== '--no-build'))
