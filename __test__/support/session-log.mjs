/** Builds the events of a conversation for `writeLog`, in any format that it writes. */

const blocks = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content)

/** Wherever a method takes `content`, that is a text or a list of content blocks. */
export class SessionLog {
  events = []
  #turn = 0

  /** @param {{ id: string, createdAt?: number, cwd?: string, format?: 0 | 2 | 3 | 4 }} session */
  constructor({ id, createdAt = 1, cwd = '/project', format = 4 }) {
    this.id = id
    this.format = format
    this.header = { id, createdAt, cwd }
  }

  /** Appends any event. `fields` go beside `data`, as `surfaceOp` does. */
  append(type, data, fields) {
    this.events.push({ type, data, ...fields })
    return this
  }

  /** Sets the system prompt and the tool definitions from here on. */
  instruct(system, tools) {
    if (this.format < 3) return this.append('request/header', { header: { system, tools } })
    this.#message('system/message', { role: 'system', content: blocks(system) })
    return this.append('request/header', { header: { tools } })
  }

  /** Starts a turn with what the user typed, or with a message from another `source`. */
  ask(content, source = { kind: 'user' }) {
    this.append('turn/start', { turn: ++this.#turn })
    return this.inject(content, source)
  }

  /** Adds a message in the user's name, as the harness does with context and summaries. */
  inject(content, source = { kind: 'runtime-context' }, surfaceOp = 'append') {
    const message = { id: this.#nextId(), role: 'user', content: blocks(content), source }
    return this.append('user/message', message, { surfaceOp })
  }

  /**
   * Adds an answer and gives its id.
   * @param {{ id?: string, reasoning?: string, calls?: { id: string, name: string, arguments: string }[],
   *   provider?: string, model?: string, interrupted?: true }} [options]
   */
  answer(text, options = {}) {
    const { id = this.#nextId(), reasoning, calls = [], interrupted } = options
    const { provider = 'test', model = 'test-model' } = options
    const content = [
      ...(reasoning ? [{ type: 'reasoning', text: reasoning }] : []),
      ...(text ? blocks(text) : []),
      ...calls.map((call) => ({ type: 'tool-call', ...call })),
    ]
    const source = { kind: 'model', provider, model }
    this.#message('assistant/message', { id, role: 'assistant', content, source }, { interrupted })
    return id
  }

  toolResult(toolCallId, content) {
    const result = { toolCallId, content: blocks(content) }
    return this.#message(
      'tool/result',
      this.format < 4
        ? { role: 'user', content: [{ type: 'tool-result', ...result }] }
        : { role: 'tool', ...result },
    )
  }

  /** Ends the turn. */
  end(kind = 'completed') {
    return this.append('turn/end', { turn: this.#turn, reason: { kind } })
  }

  /** Makes the last message stand in for those from `first` through `last`, each named by a text in it. */
  replacing(first, last = first) {
    const [start, end] = [first, last].map((text) =>
      this.events.findIndex((event) => event.surfaceOp && JSON.stringify(event.data).includes(`"${text}"`)),
    )
    const range = this.format < 3 ? { start, end } : { startSeq: start, endSeq: end }
    this.events.at(-1).surfaceOp = { op: 'replace', ...range }
    return this
  }

  /** Another session that repeats this one so far, message ids included. */
  fork(id) {
    const fork = new SessionLog({ ...this.header, id, format: this.format })
    fork.parentSession = this.id
    fork.events = [...this.events]
    fork.#turn = this.#turn
    return fork
  }

  #nextId() {
    return `${this.id}-${this.events.length}`
  }

  #message(type, message, facts) {
    const data = { turn: this.#turn, message: { id: this.#nextId(), ...message }, ...facts }
    return this.append(type, data, { surfaceOp: 'append' })
  }
}
