/** Tells this tab which sessions' ratings may have changed. It never polls. */
import type { HostContext } from './host'
import type { Dispose } from './model/store'
import type { Streams } from './streams'
import type { Changes } from './wire'

/** `null` means that anything may have changed. */
type Listener = (sessionIds: Changes['sessionIds']) => void

const FIRST_RETRY_MS = 500
const LAST_RETRY_MS = 30_000

/** Follows the host's stream. While there is none, other tabs and regaining focus stand in for it. */
export class ChangeFeed {
  readonly #listeners = new Set<Listener>()
  readonly #tabs = new BroadcastChannel('dsh-local-feedback')
  readonly #lifetime = new AbortController()
  #watcher: Streams | undefined
  #stream: AbortController | undefined
  #streaming = false

  constructor(ctx: HostContext, streams: Promise<Streams | undefined>) {
    const { signal } = this.#lifetime
    ctx.effect(() => () => {
      this.#lifetime.abort()
      this.#stream?.abort()
      this.#tabs.close()
    })

    const standIn: Listener = (sessionIds) => {
      if (!this.#streaming) this.#emit(sessionIds)
    }
    this.#tabs.addEventListener('message', ({ data }: MessageEvent<string>) => standIn([data]))
    window.addEventListener('focus', () => standIn(null), { signal })
    ctx.on('connection/reset', () => {
      if (!this.#watcher) this.#emit(null)
      else if (!this.#streaming) void this.#watch(this.#watcher)
    })

    void streams.then((watcher) => {
      this.#watcher = watcher
      return watcher && this.#watch(watcher)
    })
  }

  subscribe(listener: Listener): Dispose {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  /** Tells this tab and the browser's others of a change made here. */
  announce(sessionId: string): void {
    if (this.#lifetime.signal.aborted) return
    this.#tabs.postMessage(sessionId)
    this.#emit([sessionId])
  }

  #emit(sessionIds: Changes['sessionIds']) {
    for (const listener of this.#listeners) listener(sessionIds)
  }

  /** Keeps a stream open until the next call: one also ends when our server plugin is reconfigured. */
  async #watch(watcher: Streams) {
    this.#stream?.abort()
    const { signal } = (this.#stream = new AbortController())
    let retryMs = FIRST_RETRY_MS
    while (!signal.aborted && !this.#lifetime.signal.aborted) {
      try {
        for await (const { sessionIds } of watcher.watch({}, signal)) {
          // Whatever happened before the first item went unseen.
          this.#emit(this.#streaming ? sessionIds : null)
          this.#streaming = true
          retryMs = FIRST_RETRY_MS
        }
      } catch (error) {
        if (signal.aborted) return
        console.debug('dsh-local-feedback lost its stream of changes.', error)
      }
      this.#streaming = false
      await new Promise((resolve) => setTimeout(resolve, retryMs))
      retryMs = Math.min(2 * retryMs, LAST_RETRY_MS)
    }
  }
}
