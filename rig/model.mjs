import { randomUUID } from 'node:crypto'
import { serveOnLoopback } from './loopback.mjs'

/**
 * @typedef {object} Reply
 * @property {string} [text]
 * @property {string} [reasoning]
 * @property {{ name: string, input: object, id?: string }[]} [toolCalls]
 * @property {{ input: number, cached?: number, output: number }} [usage]
 *   Tokens, where `input` includes `cached`. By default one for every four characters.
 */

const tokensIn = (text) => Math.ceil(text.length / 4)

/** dsh 0.1.0 and 0.1.5 speak the OpenAI chat format. */
function* chatCompletionEvents({ text, reasoning, toolCalls, usage: tokens }, model) {
  const chunk = (delta, finish = null, rest = {}) =>
    `data: ${JSON.stringify({ model, choices: [{ index: 0, delta, finish_reason: finish }], ...rest })}`

  if (reasoning) yield chunk({ reasoning_content: reasoning })
  if (text) yield chunk({ content: text })
  for (const [index, { id, name, input }] of toolCalls.entries()) {
    const call = { index, id, type: 'function', function: { name, arguments: JSON.stringify(input) } }
    yield chunk({ tool_calls: [call] })
  }
  const usage = {
    prompt_tokens: tokens.input,
    prompt_cache_hit_tokens: tokens.cached,
    completion_tokens: tokens.output,
  }
  yield chunk({}, toolCalls.length > 0 ? 'tool_calls' : 'stop', { usage })
  yield 'data: [DONE]'
}

/** dsh 0.2 speaks the Anthropic messages format. */
function* messagesEvents({ text, reasoning, toolCalls, usage: tokens }, model) {
  const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}`
  const blocks = [
    reasoning && {
      start: { type: 'thinking', thinking: '' },
      delta: { type: 'thinking_delta', thinking: reasoning },
    },
    text && { start: { type: 'text', text: '' }, delta: { type: 'text_delta', text } },
    ...toolCalls.map(({ id, name, input }) => ({
      start: { type: 'tool_use', id, name, input: {} },
      delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    })),
  ].filter(Boolean)

  const usage = {
    input_tokens: tokens.input - (tokens.cached ?? 0),
    cache_read_input_tokens: tokens.cached,
    output_tokens: tokens.output,
  }
  yield event('message_start', {
    message: { id: randomUUID(), role: 'assistant', model, content: [], usage },
  })
  for (const [index, { start, delta }] of blocks.entries()) {
    yield event('content_block_start', { index, content_block: start })
    yield event('content_block_delta', { index, delta })
    yield event('content_block_stop', { index })
  }
  yield event('message_delta', {
    delta: { stop_reason: toolCalls.length > 0 ? 'tool_use' : 'end_turn' },
    usage,
  })
  yield event('message_stop')
}

/**
 * A model server for every host. Each step of a turn takes the next reply queued with `script`, else
 * `fallback`'s. Requests for a session title get `title`'s answer and take nothing from the queue.
 * @param {{ fallback?: (body: object) => Reply, title?: (body: object) => string }} [options]
 */
export async function startModel({ fallback, title = () => 'Mock conversation' } = {}) {
  /** @type {{ kind: 'turn' | 'title', headers: object, text: string, body: object, reply: Reply }[]} */
  const requests = []
  const queue = []
  let unscripted = 0
  function nextReply(body) {
    const next = queue.shift() ?? fallback ?? { text: `Mock answer ${++unscripted}.` }
    return typeof next === 'function' ? next(body) : next
  }

  const server = await serveOnLoopback(async ({ path, headers, text }, response) => {
    const events = { '/chat/completions': chatCompletionEvents, '/v1/messages': messagesEvents }[path]
    if (!events) return response.writeHead(404).end()

    const body = JSON.parse(text)
    const kind = body.tools ? 'turn' : 'title'
    const scripted = kind === 'turn' ? await nextReply(body) : { text: title(body) }
    const toolCalls = (scripted.toolCalls ?? []).map((call) => ({ id: `call_${randomUUID()}`, ...call }))
    const usage = { input: tokensIn(text), output: tokensIn(JSON.stringify(scripted)) }
    const reply = { usage, ...scripted, toolCalls }
    requests.push({ kind, headers, text, body, reply })

    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const event of events(reply, body.model)) response.write(`${event}\n\n`)
    return response.end()
  })
  return {
    ...server,
    requests,
    /**
     * @param {...(Reply | Promise<Reply> | ((body: object) => Reply | Promise<Reply>))} replies
     *   A function is called when its step begins. A promise holds its step open until it settles.
     */
    script: (...replies) => void queue.push(...replies),
  }
}
