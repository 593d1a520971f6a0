/** What passed between a host and the mock model, as the messages and tools of an `sft` row. */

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

/** One request with its reply. dsh 0.1 sends OpenAI's layout already, and dsh 0.2 sends Anthropic's. */
export function asSeenByModel(generation, { body, reply }) {
  const answer = assistantMessage(reply)
  if (generation === '0.1') return { messages: [...body.messages, answer], tools: body.tools }

  // Some models are sent a changed system prompt inside the history. A row has only the one in force.
  const sent = [{ role: 'system', content: body.system }, ...body.messages.flatMap(fromAnthropic)]
  const isSystem = ({ role }) => role === 'system'
  return {
    messages: [sent.findLast(isSystem), ...sent.filter((message) => !isSystem(message)), answer],
    tools: body.tools.map(({ name, description, input_schema: parameters }) => ({
      type: 'function',
      function: { name, description, parameters },
    })),
  }
}
