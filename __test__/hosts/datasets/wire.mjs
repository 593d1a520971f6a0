/** What passed between a host and the mock model, as the messages and tools of a row. */

const toolCall = ({ id, name, input }) => ({
  id,
  type: 'function',
  function: { name, arguments: JSON.stringify(input) },
})

function assistantMessage({ text = '', reasoning, toolCalls }) {
  const calls = toolCalls.length > 0 ? toolCalls.map(toolCall) : undefined
  return { role: 'assistant', content: text, reasoning_content: reasoning, tool_calls: calls }
}

/** Anthropic's format has tool results and consecutive user messages as the blocks of one message. */
function fromAnthropic({ role, content }) {
  const ofType = (wanted) => content.filter(({ type }) => type === wanted)
  if (role === 'assistant') {
    const [text, reasoning] = [ofType('text')[0]?.text, ofType('thinking')[0]?.thinking]
    return [assistantMessage({ text, reasoning, toolCalls: ofType('tool_use') })]
  }
  return content.map((block) =>
    block.type === 'tool_result'
      ? {
          role: 'tool',
          tool_call_id: block.tool_use_id,
          content: block.content.map(({ text }) => text).join(''),
        }
      : { role, content: block.text },
  )
}

const anthropicAsOpenAi = ({ system, messages, tools }) => ({
  messages: [{ role: 'system', content: system }, ...messages.flatMap(fromAnthropic)],
  tools: tools.map(({ name, description, input_schema: parameters }) => ({
    type: 'function',
    function: { name, description, parameters },
  })),
})

/** Hosts that send OpenAI's layout run a message's text blocks together. A summary is three blocks. */
function withBlocksApart({ messages, tools }) {
  const apart = (text) => text.replace(/(<compacted-summary>)(.*)(<\/compacted-summary>)/s, '$1\n\n$2\n\n$3')
  return { messages: messages.map((message) => ({ ...message, content: apart(message.content) })), tools }
}

/** A row has adjacent messages of the user as one. */
function merged(messages) {
  const result = []
  for (const message of messages) {
    const joins = message.role === 'user' && result.at(-1)?.role === 'user'
    result.push(joins ? { role: 'user', content: `${result.pop().content}\n\n${message.content}` } : message)
  }
  return result
}

/** One request with its reply. dsh 0.2 sends Anthropic's layout, and earlier hosts OpenAI's. */
export function asSeenByModel(generation, { body, reply }) {
  const { messages, tools } = generation === '0.2' ? anthropicAsOpenAi(body) : withBlocksApart(body)
  // Some models are sent a changed system prompt inside the history. A row has only the one in force.
  const isSystem = ({ role }) => role === 'system'
  const history = merged(messages.filter((message) => !isSystem(message)))
  return { messages: [messages.findLast(isSystem), ...history, assistantMessage(reply)], tools }
}
