import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { stripVTControlCharacters } from 'node:util'
import { Home } from './home.mjs'
import { startModel } from './model.mjs'
import { installRelease } from './releases.mjs'
import { RemoteClient } from './remote.mjs'
import { Replies } from './replies.mjs'

const BOOT_TIMEOUT_MS = 90_000

const inHost = (file) => join(import.meta.dirname, 'in-host', file)

/** The wheels leave out parts that the npm releases have. These plugins and patches make up for them. */
function wheelRepairs(generation, home) {
  if (generation === '0.2') {
    return {
      plugins: [inHost('workspace-shim.mjs')],
      patches: [{ id: 'workspace-controller', disabled: true }],
    }
  }
  if (generation === '0.1.5') {
    const roots = [{ path: join(home.scratch, 'presets'), trust: 'system' }]
    const patches = [
      { id: 'session-title-llm', disabled: true },
      { id: 'agent-presets', config: { default: 'standard', includeShippedRoot: false, roots } },
    ]
    return { plugins: [inHost('presets-shim.mjs')], patches }
  }
  return { plugins: [], patches: [] }
}

/**
 * @typedef {object} BootOptions
 * @property {object} [config] The configuration of our row.
 * @property {object[]} [patches] Cordis patches, applied last.
 * @property {string[]} [plugins] Absolute paths of further plugins, each exporting `apply`.
 * @property {boolean} [plainLogs] Store session logs uncompressed.
 * @property {{ url: string }} [collector] Leave telemetry at the host's default, aimed at this collector.
 * @property {Record<string, string>} [env]
 * @property {number} [port] By default a free one.
 */

/** A real `dsh web` process on a scratch home, talking to a mock model. */
export class Host {
  /** Everything that the current or last process printed. */
  output = ''
  #options
  #owned
  #process
  #ended
  #replies = new Replies()

  /**
   * Boots a host. `dispose` also removes the home and the model, unless they were passed in.
   * @param {import('./releases.mjs').Generation} generation
   * @param {BootOptions & { stock?: boolean, home?: Home, model?: object }} [options]
   */
  static async start(generation, { stock, home, model, ...options } = {}) {
    const host = new Host()
    host.generation = generation
    host.home = home ?? (await Home.create(generation, { stock }))
    host.model = model ?? (await startModel())
    host.#owned = { home: !home, model: !model }
    try {
      await host.boot(options)
    } catch (error) {
      await host.dispose()
      throw error
    }
    return host
  }

  get pid() {
    return this.#process.pid
  }

  /**
   * Starts the process, with the options of the last boot except for those given.
   * @param {BootOptions} [changes]
   */
  async boot(changes) {
    this.#options = { ...this.#options, ...changes }
    const { command } = await installRelease(this.generation)
    const patchFile = join(this.home.scratch, `patch-${randomUUID()}.yml`)
    await writeFile(patchFile, JSON.stringify(await this.#patches()))

    const args = ['web', '--patch', patchFile, '--no-open', '--port', String(this.#options.port ?? 0)]
    const env = await this.#environment()
    this.output = ''
    this.#process = spawn(command, args, {
      cwd: this.home.workspace,
      env,
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    })
    this.#ended = once(this.#process, 'close').finally(() => this.#abandonAwaited())
    this.#process.on('message', (message) => this.#replies.settle(message))
    for (const stream of [this.#process.stdout, this.#process.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => this.#printed(text))
    }

    const deadline = setTimeout(() => this.kill(), BOOT_TIMEOUT_MS)
    const [url] = await Promise.all([this.#replies.expect('url'), this.#replies.expect('ready')]).finally(
      () => clearTimeout(deadline),
    )
    /** What the host printed; opening it logs a browser in. */
    this.url = url
    this.remote = await RemoteClient.connect(url)
    this.feedback = this.remote.namespace('messageFeedback')
  }

  /** Shuts down cleanly and gives the exit code. */
  async stop(signal = 'SIGTERM') {
    this.#process?.kill(signal)
    return (await this.#ended)?.[0]
  }

  kill() {
    return this.stop('SIGKILL')
  }

  /**
   * Stops, then boots on the same port so that open pages can reconnect.
   * @param {BootOptions} [changes]
   */
  async restart(changes) {
    await this.stop()
    await this.boot({ port: Number(new URL(this.url).port), ...changes })
  }

  async dispose() {
    await this.stop()
    if (this.#owned.model) await this.model.close()
    if (this.#owned.home) await this.home.remove()
  }

  /**
   * Runs an arrow function inside the host. It travels as source, so it can capture nothing;
   * the argument and the result travel as JSON.
   * @param {(ctx: any, argument: any, tools: { state: object, load: (specifier: string) => Promise<any> }) => unknown} task
   */
  run(task, argument) {
    const id = randomUUID()
    const answer = this.#replies.expect(id)
    this.#process.send(
      { id, source: String(task), argument },
      (error) => error && this.#replies.settle({ id, error }),
    )
    return answer
  }

  /** Like `run`, for the export `name` of the module at `url`, which may import others. */
  runExport(url, name, argument) {
    return this.run(
      async (ctx, call, tools) => (await tools.load(call.url))[call.name](ctx, call.argument, tools),
      {
        url,
        name,
        argument,
      },
    )
  }

  /** 0.2 takes a plugin file inside this package for a second copy of it, so the row names a file outside. */
  async #pluginRow(path) {
    const name = join(this.home.scratch, `plugin-${randomUUID()}.mjs`)
    await writeFile(name, `export * from ${JSON.stringify(pathToFileURL(path))}`)
    return { id: basename(path, '.mjs'), name }
  }

  async #patches() {
    const { config, patches = [], plugins = [], plainLogs } = this.#options
    const repairs = wheelRepairs(this.generation, this.home)
    const inserted = [inHost('probe.mjs'), ...repairs.plugins, ...plugins]
    return [
      { insert: await Promise.all(inserted.map((path) => this.#pluginRow(path))) },
      ...repairs.patches,
      plainLogs && {
        id: 'session-persistence-jsonl',
        config: { root: this.home.sessions, compression: 'none' },
      },
      config && { id: 'local-feedback', config },
      ...patches,
    ].filter(Boolean)
  }

  async #environment() {
    const { collector, env } = this.#options
    const telemetry = collector && {
      DSH_TELEMETRY_DISABLED: undefined,
      DSH_TELEMETRY_OTLP_URL: `${collector.url}/v1/logs`,
    }
    return { ...(await this.home.environment(this.model)), ...telemetry, ...env }
  }

  #printed(text) {
    this.output += stripVTControlCharacters(text)
    if (!this.#replies.awaits('url')) return
    const url = /dsh web: (http\S+)\s/.exec(this.output)?.[1]
    if (url) this.#replies.settle({ id: 'url', value: url })
  }

  #abandonAwaited() {
    this.#replies.abandon({ message: `dsh ${this.generation} ended. It printed:\n${this.output}` })
  }
}
