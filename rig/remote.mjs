import { randomUUID } from 'node:crypto'
import { on, once } from 'node:events'
import { WebSocket } from 'ws'

/** Calls a host's Remotes over HTTP, as its web app does. */
export class RemoteClient {
  /** @param {string} url What the host printed. On 0.2 it holds a token that buys the login cookie. */
  static async connect(url) {
    const response = await fetch(url, { redirect: 'manual' })
    await response.body?.cancel()
    const cookies = response.headers.getSetCookie().map((cookie) => cookie.split(';')[0])
    return new RemoteClient(new URL(url).origin, cookies.join('; '))
  }

  constructor(origin, cookie) {
    this.origin = origin
    this.cookie = cookie
  }

  /** A logged-in `fetch` of a path on the host. */
  fetch(path, init = {}) {
    return fetch(this.origin + path, { ...init, headers: { cookie: this.cookie, ...init.headers } })
  }

  /** Posts a bare payload and gives the response. */
  request(method, payload) {
    return this.fetch(`/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
  }

  /** Posts a bare payload and gives the transport's result: `{ ok, value }` or `{ ok, error }`. */
  async post(method, payload) {
    const response = await this.request(method, payload)
    if (!response.ok) throw new Error(`${method}: HTTP ${response.status} ${await response.text()}`)
    return (await response.json()).result
  }

  /** Sends `request` to a method such as `messageFeedback/put` and gives the transport's result. */
  send(method, request) {
    return this.post(method, { args: { request } })
  }

  /** Like `send`, but gives what the method returned, and rejects if it did. */
  async call(method, request) {
    return unwrap(await this.send(method, request))
  }

  /**
   * The items of a streaming method, on a WebSocket of its own. Not on dsh 0.1.0.
   * @param {number} [highWaterMark] With more items than this unread, the socket stops reading.
   */
  async *stream(endpoint, request, highWaterMark) {
    const socket = new WebSocket(`${this.origin}/api/remote.mux`, { headers: { cookie: this.cookie } })
    try {
      await once(socket, 'open')
      socket.send(JSON.stringify({ type: 'open', streamId: '1', endpoint, payload: { args: { request } } }))
      for await (const [data] of on(socket, 'message', { close: ['close'], highWaterMark })) {
        const { type, value, error } = JSON.parse(data)
        if (type === 'end') return
        yield unwrap({ ok: type === 'item', value, error })
      }
      throw new Error(`${endpoint}: the socket closed in mid-stream`)
    } finally {
      socket.terminate()
    }
  }

  /** The chunks of an export, each asked for with a call. */
  async *pull(request) {
    const handle = await this.call('localFeedback/exportStart', request)
    for (let chunk; !chunk?.report;) yield (chunk = await this.call('localFeedback/exportNext', handle))
  }

  /** The methods of one Remote as functions: `namespace('messageFeedback').put(request)`. */
  namespace(name) {
    const method = (_, key) =>
      key === 'then' ? undefined : (request) => this.call(`${name}/${key}`, request)
    return new Proxy({}, { get: method })
  }
}

/** The value of an `{ ok, value }` result. Throws its `error`, with the code, if it has none. */
export function unwrap(result) {
  if (result.ok) return result.value
  throw Object.assign(new Error(result.error.code), result.error)
}
