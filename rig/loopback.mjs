import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { gunzipSync } from 'node:zlib'

/**
 * Serves `handle` on a free loopback port, giving it each request with the body read and inflated.
 * @param {(request: { path: string, headers: object, text: string }, response: import('node:http').ServerResponse) => unknown} handle
 */
export async function serveOnLoopback(handle) {
  const server = createServer(async (request, response) => {
    const { url: path, headers } = request
    const body = await buffer(request).catch(() => undefined)
    if (body === undefined) return // The host was killed while sending.
    const text = String(headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body)
    await handle({ path, headers, text }, response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async close() {
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}
