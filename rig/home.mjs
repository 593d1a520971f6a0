import { cp, mkdir, mkdtemp, realpath, rename, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { execa } from 'execa'
import { cached } from './cache.mjs'
import { installRelease } from './releases.mjs'
import { packTarball } from './tarball.mjs'
import { toolEnvironment } from './tools.mjs'

async function runPluginCommand(generation, homePath, args, profile = 'web') {
  const { command } = await installRelease(generation)
  const env = { ...(await toolEnvironment()), DSH_HOME: homePath, DSH_TELEMETRY_DISABLED: '1' }
  return execa(command, ['plugin', '--profile', profile, ...args], { cwd: homePath, env, extendEnv: false })
}

/** A home with our tarball installed, kept for copying, which is much quicker than installing again. */
async function installedTemplate(generation, packageRoot) {
  const [release, tarball] = await Promise.all([installRelease(generation), packTarball(packageRoot)])
  return cached(`homes/${release.name}-${tarball.key}`, (folder) =>
    runPluginCommand(generation, folder, ['add', tarball.path]),
  )
}

/** A scratch `DSH_HOME` and a workspace, outside the checkout so that nothing resolves from our modules. */
export class Home {
  /**
   * @param {import('./releases.mjs').Generation} generation
   * @param {{ stock?: boolean, packageRoot?: string }} [options]
   *   `stock` leaves our package out, and `packageRoot` is another build of it.
   */
  static async create(generation, { stock = false, packageRoot } = {}) {
    const home = new Home(generation, await realpath(await mkdtemp(join(tmpdir(), 'dsh-local-feedback-'))))
    await Promise.all([mkdir(home.profile, { recursive: true }), mkdir(home.workspace)])
    if (!stock) {
      const template = join(await installedTemplate(generation, packageRoot), 'profiles/web')
      await cp(template, home.profile, { recursive: true, verbatimSymlinks: true })
    }
    return home
  }

  constructor(generation, scratch) {
    this.generation = generation
    /** Holds everything below, and stands in for the user's home folder. */
    this.scratch = scratch
    this.workspace = join(scratch, 'workspace')
    this.path = join(scratch, 'home')
    this.profile = join(this.path, 'profiles/web')
    this.sessions = join(this.path, 'sessions')
    this.database = join(this.path, 'local-feedback/feedback.sqlite3')
    this.installedPackage = join(this.profile, 'node_modules/dsh-local-feedback')
  }

  /** Runs `dsh plugin ...args` on a profile of this home. */
  plugin(args, profile) {
    return runPluginCommand(this.generation, this.path, args, profile)
  }

  /** The environment of a dsh on this home, which can reach no model but `model` and has no telemetry. */
  async environment(model) {
    return {
      ...(await toolEnvironment()),
      HOME: this.scratch,
      TMPDIR: this.scratch,
      DSH_HOME: this.path,
      DEEPSEEK_BASE_URL: model.url,
      DEEPSEEK_API_KEY: 'not-a-key',
      DSH_TELEMETRY_DISABLED: '1',
    }
  }

  /** Runs one task in the headless profile. */
  async headless(model, ...args) {
    const { command } = await installRelease(this.generation)
    const options = {
      cwd: this.workspace,
      env: await this.environment(model),
      extendEnv: false,
      stdin: 'ignore',
    }
    return execa(command, ['--profile', 'headless', ...args], options)
  }

  /** Replaces the user's own patch file, which a running host reloads. */
  async configure(patches) {
    const draft = join(this.scratch, 'cordis.patch.yml')
    await writeFile(draft, JSON.stringify(patches))
    await rename(draft, join(this.profile, 'cordis.patch.yml'))
  }

  remove() {
    return rm(this.scratch, { recursive: true, force: true, maxRetries: 3 })
  }
}
