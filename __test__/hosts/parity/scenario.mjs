import { growSession, Host, prompt, Random, unloadSession, writeSession } from '../../../rig/index.mjs'
import { Client } from './client.mjs'
import { createSessions, fork, removeLog } from './sessions.mjs'

const REQUESTS_PER_ROUND = 250

/** Rounds of random requests, between which sessions grow, fork, unload, vanish, come back and resume. */
async function play(host, random) {
  const client = new Client(host, random)
  const sessions = await createSessions(host)
  const named = (id) => sessions.find(({ sessionId }) => sessionId === id)
  const [real, live, reused] = ['real', 'live', 'reused'].map(named)

  async function round(beforeEach) {
    // By kind first, or the many odd ids would crowd out the rest.
    const kinds = [...new Set(sessions.map(({ kind }) => kind))]
    for (let sent = 0; sent < REQUESTS_PER_ROUND; sent++) {
      await beforeEach?.()
      const chosen = random.pick(kinds)
      await client.sendRandom(random.pick(sessions.filter(({ kind }) => kind === chosen)))
    }
    for (const session of sessions) await client.send(session, 'list', { sessionId: session.sessionId })
  }

  async function likeEverything() {
    for (const session of sessions) {
      for (const messageId of session.messageIds) {
        await client.send(session, 'put', {
          sessionId: session.sessionId,
          messageId,
          rating: 'positive',
          ifVersion: null,
        })
      }
    }
  }

  await round(async () => {
    if (!random.chance(4)) return
    live.messageIds.push(...(await growSession(host, live.sessionId, { flush: false })).messageIds)
  })
  await likeEverything()

  sessions.push(await fork(host, real))
  await unloadSession(host, live.sessionId)
  await unloadSession(host, 'unflushed')
  await removeLog(host, reused)
  await round()

  await host.restart()
  // The default seed is the id, so the new session repeats the old one's message ids.
  await writeSession(host, { sessionId: reused.sessionId, messages: 3 })
  await round()

  real.messageIds.push((await prompt(host, real.sessionId, 'Three')).messageId)
  sessions.push(await fork(host, named('cold')))
  await round()

  return client.transcript
}

/** The transcript of the seeded scenario on a fresh host started with `options`. */
export async function transcriptOf(generation, seed, options) {
  const host = await Host.start(generation, options)
  try {
    return await play(host, new Random(seed))
  } finally {
    await host.dispose()
  }
}
