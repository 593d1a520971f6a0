/** Runs in a host, and changes what its model sees. */
import { randomUUID } from 'node:crypto'

/** Runs a slash command, and gives its result. */
export async function command(ctx, { session: sessionId, line }) {
  const agent = ctx.get('agents').get(sessionId)
  await agent.whenIdle()
  return (await ctx.get('commands').execute(agent, line, [], new AbortController().signal)).result
}

/** Takes back the last turn, which began with `question`, as a rewind plugin does. */
export function withdraw(ctx, { session: sessionId, question }) {
  const session = ctx.sessions.get(sessionId)
  const events = session.snapshotEvents?.() ?? session.events
  const { nodes } = session.surface
  const seqs = nodes.slice(nodes.findIndex((seq) => events[seq].data.content?.[0]?.text === question))
  const [start, end] = [seqs[0], seqs.at(-1)]
  const { version } = session.header

  const source = version < 4 ? { kind: 'plugin', plugin: 'rewind' } : { kind: 'plugin:rewind' }
  const message = { id: randomUUID(), role: 'user', content: [{ type: 'text', text: '(withdrawn)' }], source }
  const surfaceOp = { op: 'replace', ...(version < 3 ? { start, end } : { startSeq: start, endSeq: end }) }
  session.append('user/message', message, { surfaceOp, sourceEventSeqs: seqs })
}
