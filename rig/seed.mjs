/** Fills a running host with conversations and with ratings from any date. */
import { randomUUID } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execaNode } from 'execa'
import { addWorkspace, callHost } from './conversation.mjs'
import { writeSession } from './synthetic.mjs'

/** Runs the `dsh-local-feedback` command that is installed in the host's home. */
export function runCommand({ home }, ...args) {
  // With the host's home folder, which exports replace.
  const env = { HOME: home.scratch }
  return execaNode(join(home.installedPackage, 'dist/cli.js'), ['--home', home.path, ...args], { env })
}

/**
 * Writes a conversation and lists it in the sidebar under `title`.
 * @param {{ title: string, turns: [question: string, answer: string][], model?: string, provider?: string }} content
 * @returns {Promise<object[]>} For each answer, the fields of a rating that say what is rated.
 */
export async function seedConversation(host, { title, turns, model = 'sample-model', provider = 'sample' }) {
  const workspaceId = await addWorkspace(host)
  const sessionCreatedAt = Date.now()
  const { sessionId, messageIds } = await writeSession(host, {
    turns: turns.map(([question, text]) => ({ question, steps: [{ text }] })),
    createdAt: sessionCreatedAt,
    flush: false,
    model,
    provider,
  })
  await host.run((ctx, ids) => ctx.workspaceRegistry.get(ids.workspaceId).attachSession(ids.sessionId), {
    sessionId,
    workspaceId,
  })
  await callHost(host, 'session', 'rename', { sessionId, title })

  const session = { sessionId, sessionCreatedAt, workspace: host.home.workspace, provider, model }
  return messageIds.map((messageId, index) => ({ ...session, messageId, turn: index + 1 }))
}

/** Imports ratings in the `jsonl` format. Each needs a target, a `rating` and a `createdAt`. */
export async function seedRatings(host, ratings) {
  const file = join(host.home.scratch, `${randomUUID()}.jsonl`)
  const complete = (rating) => ({ version: randomUUID(), updatedAt: rating.createdAt, ...rating })
  await writeFile(file, ratings.map((rating) => `${JSON.stringify(complete(rating))}\n`).join(''))
  await runCommand(host, 'import', file, '--mine')
}
