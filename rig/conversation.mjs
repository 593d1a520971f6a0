/** Real sessions, driven through the host's own API and agent loop. */
import { randomUUID } from 'node:crypto'
import { unwrap } from './remote.mjs'

const TURNS = new URL('in-host/turns.mjs', import.meta.url).href

/** Calls a method of the host's own API, whose names and envelope differ between generations. */
export async function callHost(host, namespace, method, request) {
  if (host.generation === '0.1') return unwrap(await host.remote.post(`${namespace}.${method}`, request))
  return host.remote.call(`${namespace}/${method}`, request)
}

/** Adds a folder to the web app's sidebar, if it is not there, and gives the workspace's id. */
export async function addWorkspace(host, path = host.home.workspace) {
  return (await callHost(host, 'workspace', 'create', { path })).workspace.workspaceId
}

/**
 * Creates a live session and gives its id. With `workspaceId` the sidebar lists it under that workspace.
 * @param {{ sessionId?: string, cwd?: string, workspaceId?: string }} [options]
 */
export async function createSession(host, options = {}) {
  const place = options.workspaceId ? {} : { cwd: host.home.workspace }
  return (await callHost(host, 'session', 'create', { agentPreset: 'minimal', ...place, ...options }))
    .sessionId
}

/**
 * Waits until the turn that `begin` starts is on disk. With no `sessionId`, a turn of any session will do.
 * @returns {Promise<{ sessionId: string, questionId: string, messageIds: string[], messageId: string }>}
 *   `messageId` is the answer that closes the turn.
 */
export async function observeTurn(host, sessionId, begin) {
  const watch = await host.runExport(TURNS, 'watchTurn', sessionId)
  await begin()
  return host.runExport(TURNS, 'awaitTurn', watch)
}

/**
 * Runs one turn, resuming the session if need be, and gives what `observeTurn` does.
 * @param {{ replies?: (import('./model.mjs').Reply & { steer?: string })[], model?: string }} [options]
 *   One reply a step. `steer` is what the user types while the model is at that step.
 */
export async function prompt(host, sessionId, text, { replies = [], model } = {}) {
  if (model)
    await callHost(host, 'session', 'selectModel', { sessionId, provider: 'deepseek-official', model })
  const send = (mode, typed) => {
    const content = [{ type: 'text', text: typed }]
    return callHost(host, 'session', 'prompt', { sessionId, requestId: randomUUID(), mode, content })
  }
  const steered = (reply) => (reply.steer ? () => send('steer', reply.steer).then(() => reply) : reply)
  host.model.script(...replies.map(steered))
  return observeTurn(host, sessionId, () => send('queue', text))
}

/** Forks a session after its last turn and gives the fork's id. The fork repeats its parent's message ids. */
export async function forkSession(host, sessionId) {
  const fork = await callHost(host, 'session', 'fork', { sessionId })
  await host.run((ctx, id) => ctx.sessions.flush(ctx.sessions.get(id)), fork.sessionId)
  return fork.sessionId
}

/** Whether the host holds the session in memory. */
export function isLive(host, sessionId) {
  return host.run((ctx, id) => ctx.sessions.get(id) !== undefined, sessionId)
}
