import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import which from 'which'
import { cached } from './cache.mjs'
import { toolEnvironment } from './tools.mjs'

/** @typedef {'0.1' | '0.2'} Generation */

const releases = {
  0.1: {
    name: 'dsh-0.1.0-rc.8',
    command: 'node_modules/.bin/dsh',
    async install(folder) {
      await cp(join(import.meta.dirname, 'dsh-0.1'), folder, { recursive: true })
      await execa('pnpm', ['install'], { cwd: folder, env: await toolEnvironment(), extendEnv: false })
    },
  },
  0.2: {
    name: 'dsh-0.2.1-rc.2',
    command: 'bin/dsh',
    async install(folder) {
      if (!(await which('python3', { nothrow: true }))) {
        throw new Error('dsh 0.2 is installed from its Python wheel: install Python 3 with venv and pip.')
      }
      await execa('python3', ['-m', 'venv', folder])
      await execa(join(folder, 'bin/pip'), ['install', 'deepseek-harness-runtime-bin==0.2.1rc2'])
    },
  },
}

/** @type {Generation[]} */
export const GENERATIONS = Object.keys(releases)

/**
 * Installs a dsh release into the cache, once.
 * @param {Generation} generation
 * @returns {Promise<{ name: string, folder: string, command: string }>}
 */
export async function installRelease(generation) {
  if (!GENERATIONS.includes(generation)) {
    throw new RangeError(`The host must be ${GENERATIONS.join(' or ')}, not ${generation}.`)
  }
  const { name, command, install } = releases[generation]
  const folder = await cached(name, (empty) => {
    console.error(`Installing ${name} into .cache/`)
    return install(empty)
  })
  return { name, folder, command: join(folder, command) }
}

/** The categories of a rating, as dsh 0.2 lists them. */
export const CATEGORIES = [
  'task-result',
  'instruction-following',
  'product-interaction',
  'service-stability',
  'resource-cost',
  'security-privacy-permission',
  'other',
]
