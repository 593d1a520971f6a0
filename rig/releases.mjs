import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import which from 'which'
import { cached } from './cache.mjs'
import { toolEnvironment } from './tools.mjs'

/** @typedef {'0.1' | '0.1.5' | '0.2'} Generation */

const wheel = (name, version) => ({
  name,
  command: 'bin/dsh',
  async install(folder) {
    if (!(await which('python3', { nothrow: true }))) {
      throw new Error(`${name} is installed from its Python wheel: install Python 3 with venv and pip.`)
    }
    await execa('python3', ['-m', 'venv', folder])
    await execa(join(folder, 'bin/pip'), ['install', `deepseek-harness-runtime-bin==${version}`])
  },
})

const releases = {
  0.1: {
    name: 'dsh-0.1.0-rc.8',
    command: 'node_modules/.bin/dsh',
    async install(folder) {
      await cp(join(import.meta.dirname, 'dsh-0.1'), folder, { recursive: true })
      await execa('pnpm', ['install'], { cwd: folder, env: await toolEnvironment(), extendEnv: false })
    },
  },
  '0.1.5': wheel('dsh-0.1.5-rc.1', '0.1.5rc1'),
  0.2: wheel('dsh-0.2.1-rc.2', '0.2.1rc2'),
}

/** @type {Generation[]} */
export const GENERATIONS = Object.keys(releases)

/** The hosts with a web app that loads. The 0.1.5 wheel's does not, with or without this plugin. */
export const WEB_GENERATIONS = GENERATIONS.filter((generation) => generation !== '0.1.5')

/**
 * Installs a dsh release into the cache, once.
 * @param {Generation} generation
 * @returns {Promise<{ name: string, folder: string, command: string }>}
 */
export async function installRelease(generation) {
  if (!GENERATIONS.includes(generation)) {
    throw new RangeError(`The host must be one of ${GENERATIONS.join(', ')}, not ${generation}.`)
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
