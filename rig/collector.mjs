import { serveOnLoopback } from './loopback.mjs'

/** A telemetry collector that keeps the body of every upload in `uploads`. Pass it to a host as `collector`. */
export async function startCollector() {
  /** @type {string[]} */
  const uploads = []
  const server = await serveOnLoopback(({ text }, response) => {
    uploads.push(text)
    response.writeHead(200, { 'content-type': 'application/json' }).end('{}')
  })
  return { ...server, uploads }
}
