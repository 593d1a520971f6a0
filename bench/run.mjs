/** `npm run bench`: builds, unless `--no-build`, then runs `main.mjs`. */
import { join } from 'node:path'
import { installAndBuild, step } from '../scripts/steps.mjs'

const args = process.argv.slice(2)
if (!args.includes('--no-build')) installAndBuild()

step('node', join('bench', 'main.mjs'), ...args.filter((arg) => arg !== '--no-build'))
