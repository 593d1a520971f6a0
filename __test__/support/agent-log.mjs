/** Whole turns of an agent at work, in any log format. */
import { SessionLog } from './session-log.mjs'

/** Before format 4 these come from a plugin, by another name or the same. */
const PLUGINS = {
  'runtime-context': '@deepseek-ai/dsh-system-prompt',
  'compact-checkpoint': 'compact',
  'time-context': 'time-context',
  'model-selection': 'model-selection',
  'tool-jobs': 'tool-jobs',
  schedule: 'schedule',
}

export class AgentLog extends SessionLog {
  #calls = 0

  /** Starts a turn with these messages in the user's name, each `[kind of source, content]`. */
  begin(...messages) {
    this.append('turn/start', {})
    for (const [kind, content] of messages) this.say(kind, content)
    return this
  }

  say(kind, content) {
    const plugin = this.format < 4 && PLUGINS[kind]
    return this.inject(content, plugin ? { kind: 'plugin', plugin } : { kind })
  }

  /**
   * Adds a reply with its calls and their results, and gives its id.
   * @param {{ name: string, input?: object | string, output?: string, isError?: true, diffs?: object[] }[]} calls
   */
  step(text, calls = [], { usage, ...options } = {}) {
    const blocks = calls.map(({ name, input = {} }) => ({
      id: `call-${++this.#calls}`,
      name,
      arguments: typeof input === 'string' ? input : JSON.stringify(input),
    }))
    const id = this.answer(text, { ...options, calls: blocks })
    this.events.at(-1).data.usage = usage
    for (const [index, { output = 'ok', isError = false, diffs }] of calls.entries()) {
      const { data } = this.toolResult(blocks[index].id, output).events.at(-1)
      Object.assign(this.format < 4 ? data.message.content[0] : data.message, { isError })
      data.meta = diffs && { diffs }
    }
    return id
  }

  end(kind = 'completed', fields = {}) {
    return this.append('turn/end', { reason: { kind } }, fields)
  }

  /** A turn that a user asked for, with at most one step of calls. Gives its answer's id. */
  turn(request, calls, answer, options) {
    this.begin(['user', request])
    if (calls.length > 0) this.step('', calls, options)
    const id = this.step(answer, [], options)
    this.end()
    return id
  }
}

/** Gives the events that `write` adds to the log this time, in minutes after 1970. */
export function timed(log, minute, write) {
  const [first, written] = [log.events.length, write()]
  for (const event of log.events.slice(first)) event.time = minute * 60_000
  return written
}
