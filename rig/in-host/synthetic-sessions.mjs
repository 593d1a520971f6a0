/** Sessions without an agent, stored by the host's own persistence. `../synthetic.mjs` is the way in. */
import { Random } from '../random.mjs'
import { seededTurns, TurnWriter } from './synthetic-turns.mjs'

/** The sessions that this module holds live, by id. */
const held = new Map()

async function load(ctx, { sessionId, cwd, createdAt, seed = sessionId }) {
  const { sessions, sessionPersistence } = ctx
  const session = sessions.prepare(sessionId, {
    meta: { cwd, createdAt, delegationDepth: 0, agentPreset: 'minimal' },
  })
  // 0.2 stores a session only while someone holds its write handle; 0.1 stores every live one.
  const handle = sessionPersistence.stat && (await sessionPersistence.create(session.header))
  const leave = sessions.enter(session)
  sessions.announce(session)
  await hold(ctx, session, { seed }, async () => {
    leave()
    await handle?.close()
  })
}

async function hold(ctx, session, { seed, turns }, leave) {
  const flush = () => ctx.sessions.flush(session)
  const llm = await ctx.loader.import('@deepseek-ai/dsh-llm')
  held.set(session.id, {
    writer: new TurnWriter({ session, llm, flush, random: new Random(seed) }, turns),
    async release() {
      await flush()
      await leave()
    },
  })
}

/** Has the host resume a stored session that holds `turns` turns, so that it is live and can grow. */
export async function resume(ctx, { sessionId, turns }) {
  const agent = await ctx.agents.resume({ resumeSessionId: sessionId })
  await hold(ctx, ctx.sessions.get(sessionId), { seed: [sessionId, turns], turns }, () => agent.dispose())
}

export async function write(ctx, options) {
  await load(ctx, options)
  const written = await grow(ctx, options)
  if (!options.live) await unload(ctx, options.sessionId)
  return written
}

export async function grow(
  _ctx,
  { sessionId, turns, messages = 1, provider = 'deepseek-official', model = 'synthetic', flush = true },
) {
  const { writer } = held.get(sessionId)
  const written = { sessionId, questionIds: [], messageIds: [] }
  for (const turn of turns ?? seededTurns(writer.random, messages)) {
    const { questionId, messageIds } = await writer.write(turn, {
      provider,
      model: turn.model ?? model,
      flush,
    })
    written.questionIds.push(questionId)
    written.messageIds.push(...messageIds)
  }
  return written
}

export async function unload(_ctx, sessionId) {
  await held.get(sessionId).release()
  held.delete(sessionId)
}
