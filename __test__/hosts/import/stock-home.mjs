/** A home that the stock plugin has been used in. */
import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import {
  createSession,
  forkSession,
  homeForTest,
  prompt,
  unwrap,
  writeSession,
} from '../../support/hosts.mjs'
import { Log, takeLog } from '../reader/log.mjs'

/** Patches under which a home that has our package runs as if it had not. */
export const AS_STOCK = [
  { id: 'local-feedback', disabled: true },
  { id: 'message-feedback', disabled: false },
]

export const itemsOf = async (host, sessionId) => unwrap(await host.feedback.list({ sessionId })).items

export async function listsOf(host, sessionIds) {
  return Object.fromEntries(await Promise.all(sessionIds.map(async (id) => [id, await itemsOf(host, id)])))
}

/** Rates an answer over whatever rating it has. */
export async function rate(host, sessionId, messageId, fields) {
  const current = (await itemsOf(host, sessionId)).find((item) => item.messageId === messageId)
  const ifVersion = current?.version ?? null
  return unwrap(await host.feedback.put({ sessionId, messageId, rating: 'positive', ifVersion, ...fields }))
}

export async function unrate(host, sessionId, { messageId, version }) {
  unwrap(await host.feedback.delete({ sessionId, messageId, ifVersion: version }))
}

/** `useStock` never rates the last answer. */
const turns = ['first', 'second', 'third', 'fourth', 'fifth'].map((id) => ({
  question: 'Why?',
  steps: [{ id, text: 'Because.' }],
}))

/** Rates, edits and deletes on a host with the stock plugin, and gives what it then lists, by session id. */
export async function useStock(host) {
  await writeSession(host, { sessionId: 'busy', turns })
  const withdrawn = await rate(host, 'busy', 'first', { note: 'Withdrawn.' })
  await rate(host, 'busy', 'third', { note: 'A draft.' })
  await rate(host, 'busy', 'second', { rating: 'negative', category: 'task-result' })
  await rate(host, 'busy', 'third', { rating: 'negative', note: ' 第二行\n有错误 🙃 ', category: 'other' })
  await unrate(host, 'busy', await rate(host, 'busy', 'fourth'))
  await unrate(host, 'busy', withdrawn)
  await rate(host, 'busy', 'first')

  await writeSession(host, { sessionId: 'emptied', turns })
  await unrate(host, 'emptied', await rate(host, 'emptied', 'first'))

  // 0.1 will not reuse an id that it has read, so the later session is written first and put back.
  const later = await takeLog(host, { sessionId: 'reused', createdAt: 2000, turns })
  await writeSession(host, { sessionId: 'reused', createdAt: 1000, turns })
  await rate(host, 'reused', 'first', { note: 'Of the earlier session.' })
  new Log(host.home, later).reset()

  const parent = await createSession(host)
  const inherited = await prompt(host, parent, 'One')
  await rate(host, parent, inherited.messageId, { note: 'In the parent.' })
  const last = await prompt(host, parent, 'Two')
  const fork = await forkSession(host, parent)
  await rate(host, fork, last.messageId, { note: 'In the fork.' })

  return listsOf(host, ['busy', 'emptied', 'reused', parent, fork])
}

/** A home for one test, with our package and the logs and storages of `source`. */
export async function copyOfHome(source, generation) {
  const home = await homeForTest(generation)
  for (const folder of ['sessions', 'storages'].filter((name) => existsSync(join(source.path, name)))) {
    cpSync(join(source.path, folder), join(home.path, folder), { recursive: true })
  }
  return home
}
