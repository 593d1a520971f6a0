import { delimiter, dirname, join } from 'node:path'
import { execa } from 'execa'
import which from 'which'
import { cached, cacheRoot } from './cache.mjs'

const PNPM = 'pnpm@12'

const onPath = (program) => which(program, { nothrow: true })

/** The path of a program: the one on PATH, else conda-forge's package of that name. */
async function tool(program) {
  const found = await onPath(program)
  if (found) return found
  const folder = await cached(program, async (prefix) => {
    if (!(await onPath('micromamba'))) {
      throw new Error(`Put ${program} on PATH, or install micromamba to have it fetched.`)
    }
    console.error(`Installing ${program} from conda-forge into .cache/`)
    await execa('micromamba', ['create', '-y', '-p', join(prefix, 'env'), '-c', 'conda-forge', program])
  })
  return join(folder, 'env/bin', program)
}

export const actionlint = () => tool('actionlint')
export const strace = () => tool('strace')
export const zstd = () => tool('zstd')

/** The first of `names` that is on PATH, else Debian's package `name` when we may install it. */
async function browser(name, names, remedy) {
  const found = (await Promise.all([...names, name].map(onPath))).find(Boolean)
  if (found) return found
  if (process.getuid?.() !== 0 || !(await onPath('apt-get'))) {
    throw new Error(`The browser tests need ${remedy}.`)
  }
  // apt installs outside the cache, so a marker there could outlive the program. apt has its own lock.
  console.error(`Installing ${name} with apt`)
  const apt = execa({ env: { DEBIAN_FRONTEND: 'noninteractive' } })
  await apt`apt-get update`
  await apt`apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends ${name}`
  return which(name)
}

/** The path of Chromium or Chrome. */
export async function chromium() {
  const remedy = 'Chromium or Chrome: put one on PATH, or set CHROMIUM_PATH'
  return (
    process.env.CHROMIUM_PATH ||
    browser('chromium', ['google-chrome', 'chromium', 'chromium-browser'], remedy)
  )
}

/** The path of Firefox. */
export async function firefox() {
  const remedy = 'Firefox: put it on PATH, or set FIREFOX_PATH'
  return process.env.FIREFOX_PATH || browser('firefox-esr', ['firefox'], remedy)
}

/** This process's environment without any dsh settings, and with this Node and pnpm first on PATH. */
export async function toolEnvironment() {
  const pnpm = await cached(PNPM, (folder) => execa('npm', ['install', '--prefix', folder, PNPM]))
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(DSH_|DEEPSEEK_|OTEL_|NODE_(OPTIONS|ENV|PATH)$)/.test(name),
  )
  return {
    ...Object.fromEntries(inherited),
    PATH: [join(pnpm, 'node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(delimiter),
    pnpm_config_store_dir: join(cacheRoot, 'pnpm-store'),
    pnpm_config_update_notifier: 'false',
  }
}
