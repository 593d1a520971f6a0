/** A service in a process of its own, which can be killed, and whose files the caller may read freely. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { unwrap } from '../../rig/remote.mjs'
import { Replies } from '../../rig/replies.mjs'

const CHILD = fileURLToPath(new URL('service-child.mjs', import.meta.url))
const ENDED = { code: 'ended', message: 'the service process has ended' }

export class ServiceProcess {
  #replies = new Replies()
  #calls = 0
  #child
  #ended

  /**
   * Resolves when the process takes calls. It has not opened the database yet.
   * @param {{ launcher?: string[], user?: number, journalMode?: string, actor?: string }} [options]
   *   `launcher` is a command that runs the rest of its arguments.
   */
  static async start(home, { launcher = [], ...options } = {}) {
    const service = new ServiceProcess()
    const [command, ...args] = [...launcher, process.execPath, CHILD, JSON.stringify({ home, ...options })]
    service.#child = spawn(command, args, { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] })
    service.#child.on('message', (message) => service.#replies.settle(message))
    service.#ended = once(service.#child, 'exit').then(() => service.#replies.abandon(ENDED))
    await service.#replies.expect(0)
    return service
  }

  get pid() {
    return this.#child.pid
  }

  /** Calls one of the child's methods. A fault rejects with its `code`; so does the process's end, as `ended`. */
  call(method, request) {
    const id = ++this.#calls
    this.#child.send(
      { id, method, request },
      (failed) => failed && this.#replies.settle({ id, error: ENDED }),
    )
    return this.#replies.expect(id)
  }

  async items(sessionId) {
    return unwrap(await this.call('list', { sessionId })).items
  }

  /** Stores a rating, by default a first and positive one, and gives the item. */
  async rate(request) {
    return unwrap(await this.call('put', { rating: 'positive', ifVersion: null, ...request }))
  }

  close() {
    if (this.#child.connected) this.#child.disconnect()
    return this.#ended
  }

  kill() {
    this.#child.kill('SIGKILL')
    return this.#ended
  }
}
