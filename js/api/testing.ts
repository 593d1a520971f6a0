import type {
  FlushOutcome,
  Host,
  LocateRequest,
  ReadRequest,
  SessionEvent,
  SessionHeader,
  SessionLocation,
  StoredSession,
} from './host'
import { select } from './stored-session'

/** What to make a session from. Everything has a default. */
export interface SessionOptions {
  readonly id?: string
  readonly cwd?: string
  readonly createdAt?: number
}

/** What to make an answer from. Everything has a default. */
export interface TurnOptions {
  readonly messageId?: string
  readonly question?: string
  readonly answer?: string
  readonly provider?: string
  readonly model?: string
}

/** A session of a `MemoryHost`. Like a real one, it stores its events only when flushed or unloaded. */
export interface MemorySession {
  readonly id: string
  /** Adds a question and its answer, loading the session if need be. Returns the answer's id. */
  addTurn(options?: TurnOptions): string
  /** Stores the session and makes it cold. */
  unload(): void
  /** Removes the session and its log. */
  remove(): void
}

interface State {
  readonly header: SessionHeader
  readonly events: SessionEvent[]
  stored: number
  live: boolean
}

/** A host for tests, with its sessions in memory. */
export class MemoryHost implements Host {
  private readonly sessions = new Map<string, State>()
  private made = 0

  /** Creates a live session. One that had the same id is replaced, and its ratings are hidden. */
  createSession(options: SessionOptions = {}): MemorySession {
    const serial = ++this.made
    const { id = `session-${serial}`, cwd, createdAt = serial } = options
    const state: State = { header: { id, createdAt, cwd }, events: [], stored: 0, live: true }
    this.sessions.set(id, state)

    let turn = 0
    const message = (messageId: string, text: string, source: object) => ({
      id: messageId,
      content: [{ type: 'text', text }],
      source,
    })
    return {
      id,
      addTurn: ({
        messageId,
        question = 'A question',
        answer = 'An answer',
        provider = 'test',
        model = 'test-model',
      } = {}) => {
        turn += 1
        messageId ??= `answer-${serial}-${turn}`
        const reply = message(messageId, answer, { kind: 'model', provider, model })
        state.live = true
        state.events.push(
          { type: 'turn/start', data: { turn } },
          {
            type: 'user/message',
            surfaceOp: 'append',
            data: message(`question-${serial}-${turn}`, question, { kind: 'user' }),
          },
          { type: 'assistant/message', surfaceOp: 'append', data: { turn, message: reply } },
        )
        return messageId
      },
      unload: () => void Object.assign(state, { stored: state.events.length, live: false }),
      remove: () => void (this.sessions.get(id) === state && this.sessions.delete(id)),
    }
  }

  async locate({ sessionId }: LocateRequest): Promise<SessionLocation | null> {
    const state = this.sessions.get(sessionId)
    return state ? { header: state.header, live: state.live } : null
  }

  async flush({ sessionId }: { readonly sessionId: string }): Promise<FlushOutcome> {
    const state = this.sessions.get(sessionId)
    if (!state?.live) return 'not-live'
    state.stored = state.events.length
    return 'flushed'
  }

  async read(request: ReadRequest): Promise<StoredSession | null> {
    const state = this.sessions.get(request.sessionId)
    return state ? select(state.header, state.events.slice(0, state.stored), request) : null
  }
}
