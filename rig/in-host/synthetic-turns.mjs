/** Seeded turns in the shape that each host's agent loop gives them. */
import { Random } from '../random.mjs'

export const STEPS_PER_TURN = 5
const CHUNK_LENGTH = 15

const letters = new Random('vocabulary')
const WORDS = Array.from({ length: 2000 }, () =>
  Array.from({ length: 2 + letters.below(8) }, () => letters.pick('eeettaaooiinnsshrdlcumwfgypbvk')).join(''),
)

/** Words of uneven frequency, so that a log compresses about as real text does. */
function prose(random, length) {
  let text = ''
  while (text.length < length) text += `${WORDS[random.below(1 + random.below(WORDS.length))]} `
  return text.slice(0, length)
}

/** Turns holding `messages` answers of 2 KB. All but the last of a turn call a tool and get 2 KB back. */
export function* seededTurns(random, messages) {
  for (let left = messages; left > 0; left -= STEPS_PER_TURN) {
    const length = Math.min(left, STEPS_PER_TURN)
    const steps = Array.from({ length }, (_, index) => ({
      reasoning: prose(random, 1024),
      text: prose(random, 1024),
      tool: index < length - 1 ? { command: prose(random, 40), output: prose(random, 2048) } : undefined,
    }))
    yield { question: prose(random, 200), steps }
  }
}

function* deltas(block, index) {
  if (block.type === 'tool-call') {
    yield { type: 'tool-call-delta', index, id: block.id, name: block.name, argumentsDelta: block.arguments }
    return
  }
  for (let start = 0; start < block.text.length; start += CHUNK_LENGTH) {
    yield { type: `${block.type}-delta`, index, text: block.text.slice(start, start + CHUNK_LENGTH) }
  }
}

function* streamedChunks(content, usage) {
  for (const [index, block] of content.entries()) {
    yield { type: 'block-start', index, blockType: block.type }
    yield* deltas(block, index)
    yield { type: 'block-end', index, block }
  }
  yield { type: 'usage', usage }
  yield { type: 'finish', reason: { kind: content.at(-1)?.type === 'tool-call' ? 'tool-calls' : 'stop' } }
}

/** Appends turns to one live session. */
export class TurnWriter {
  #turn

  /** @param {{ session: any, llm: any, random: Random, flush: () => Promise<unknown> }} parts */
  constructor(parts, earlierTurns = 0) {
    Object.assign(this, parts)
    this.#turn = earlierTurns
  }

  /** Flushes where the agent loop does, since each flush makes one frame of the log. */
  async write({ question, compacts, steps }, { provider, model, flush }) {
    const checkpoint = flush ? this.flush : () => {}
    const turn = ++this.#turn
    const questionId = this.random.uuid()
    const messageIds = []

    this.session.append('turn/start', { turn })
    for (const [index, step] of steps.entries()) {
      const at = { turn, step: index + 1 }
      this.session.append('step/start', at)
      if (index === 0) this.#question(questionId, question, compacts)
      await checkpoint()
      const call = step.tool && this.#toolCall(step.tool)
      messageIds.push(this.#answer(at, step, call, { kind: 'model', provider, model }))
      if (call) await this.#runTool(at, call, step.tool.output, checkpoint)
      this.session.append('step/end', at)
    }
    this.session.append('turn/end', { turn, reason: { kind: 'completed' } })
    await checkpoint()
    return { questionId, messageIds }
  }

  #question(id, text, compacts) {
    const message = { id, role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } }
    const placement = compacts ? this.#replacing([...this.session.surface.nodes]) : { surfaceOp: 'append' }
    this.session.append('user/message', message, placement)
  }

  #replacing(seqs) {
    const [start, end] = [seqs[0], seqs.at(-1)]
    const range = this.session.header.version === 0 ? { start, end } : { startSeq: start, endSeq: end }
    return { surfaceOp: { op: 'replace', ...range }, sourceEventSeqs: seqs }
  }

  #toolCall({ command }) {
    return {
      type: 'tool-call',
      id: `call_${this.random.uuid()}`,
      name: 'bash',
      arguments: JSON.stringify({ command }),
    }
  }

  #answer(at, { id = this.random.uuid(), reasoning, text, replaces }, call, source) {
    const content = [
      reasoning && { type: 'reasoning', text: reasoning },
      text && { type: 'text', text },
      call,
    ].filter(Boolean)
    const usage = { inputTokens: 1, outputTokens: 1 }
    const chunks = [...streamedChunks(content, usage)]
    const data = { ...at, message: { id, role: 'assistant', content, source }, usage }

    if (replaces) {
      this.session.append('assistant/message', data, this.#replacing(this.session.surface.nodes.slice(-1)))
    } else if (this.llm.AssistantStreamAccumulator) {
      // 0.2 keeps an answer's chunks inside its event; 0.1 logs each as an event of its own.
      const stream = new this.llm.AssistantStreamAccumulator()
      for (const chunk of chunks) stream.push({ time: Date.now(), chunk })
      this.session.append(
        'assistant/message',
        { ...data, stream: stream.snapshot() },
        { surfaceOp: 'append' },
      )
    } else {
      const sourceEventSeqs = chunks.map(
        (chunk) => this.session.append('assistant/chunk', { ...at, chunk }).seq,
      )
      this.session.append('assistant/message', data, { surfaceOp: 'append', sourceEventSeqs })
    }
    return id
  }

  async #runTool(at, call, output, checkpoint) {
    const callId = call.id
    const { seq } = this.session.append('tool/call', {
      ...at,
      callId,
      name: call.name,
      arguments: call.arguments,
    })
    await checkpoint()
    const result = this.llm.createToolResultMessage({
      callId,
      content: [{ type: 'text', text: output }],
      isError: false,
    })
    const message = { ...result, id: this.random.uuid() }
    this.session.append('tool/result', { ...at, message }, { surfaceOp: 'append', sourceEventSeqs: [seq] })
  }
}
