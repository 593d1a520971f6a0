/** The host's own calls behind Branch and Send. All that differs between the generations ends here. */
import type { HostContext } from '../host'
import { HostError } from '../model/failure'
import type { Replay, RequestPart } from '../wire'

export type Replayable = Extract<Replay, { kind: 'possible' }>

export interface Model {
  readonly provider: string
  readonly model: string
  readonly name: string
  readonly providerName: string
}

interface Named {
  readonly id: string
  readonly name: string
}

interface Catalog {
  readonly groups: readonly (Named & { readonly models: readonly Named[] })[]
}

type Inbox = Record<string, readonly { readonly id: string; readonly source: { readonly kind: string } }[]>

/** The app lists a new session a moment after the host has made it. */
const LISTING_PATIENCE_MS = 5000

export class Sessions {
  readonly #ctx: HostContext
  readonly #is01: boolean

  constructor(ctx: HostContext) {
    this.#ctx = ctx
    this.#is01 = ctx.sessions.open !== undefined
  }

  async models(): Promise<Model[]> {
    const { groups } = await this.#call<Catalog>(this.#is01 ? 'llm/models' : 'session/modelCatalog')
    return groups.flatMap((group) =>
      group.models.map(({ id, name }) => ({ provider: group.id, providerName: group.name, model: id, name })),
    )
  }

  /** dsh 0.1 forks only after a turn. */
  canFork({ previousEndSeq }: Replayable): boolean {
    return !this.#is01 || previousEndSeq !== undefined
  }

  /** A session that is as this one was just before the turn, with any setting changed since the turn before. */
  async branch(sessionId: string, replay: Replayable): Promise<string> {
    if (!this.canFork(replay)) return this.#createLike(sessionId)
    // dsh 0.1 goes on from a turn's end to the next one's start by itself.
    const atSeq = this.#is01 ? replay.previousEndSeq : replay.startSeq - 1
    const fork = await this.#call<{ sessionId: string }>('session/fork', { sessionId, atSeq })
    if (!this.#is01) await this.#dropQueue(fork.sessionId)
    return fork.sessionId
  }

  /** A request as `send` takes it, with the bytes of its images. */
  content(sessionId: string, request: readonly RequestPart[]): Promise<object[]> {
    const load = async (part: RequestPart) => {
      if (part.type === 'text') return part
      const { attachment, data } = await this.#call<{
        attachment: { mediaType: string; name?: string }
        data: string
      }>('session/attachment', { sessionId, attachmentId: part.attachmentId })
      return { type: 'image', mediaType: attachment.mediaType, name: attachment.name, data }
    }
    return Promise.all(request.map(load))
  }

  async send(sessionId: string, content: readonly object[]): Promise<void> {
    const { timeZone: clientTimeZone } = new Intl.DateTimeFormat().resolvedOptions()
    // dsh 0.2 takes a request with the same id once.
    const requestId = `try-again-${sessionId}`
    await this.#call('session/prompt', { sessionId, requestId, mode: 'queue', content, clientTimeZone })
  }

  async rename(sessionId: string, title: string): Promise<void> {
    await this.#call('session/rename', { sessionId, title })
  }

  titleOf(sessionId: string): string | undefined {
    return this.#ctx.sessions.list.getSnapshot().byId[sessionId]?.displayTitle
  }

  /** Resolves once the app can open the session, or when it is plain that it will not. */
  async listed(sessionId: string): Promise<void> {
    let unsubscribe = () => {}
    await new Promise<void>((resolve) => {
      const check = () => this.titleOf(sessionId) !== undefined && resolve()
      unsubscribe = this.#ctx.sessions.list.subscribe(check)
      setTimeout(resolve, LISTING_PATIENCE_MS)
      check()
    })
    unsubscribe()
  }

  async #createLike(sessionId: string) {
    const { cwd, agentPreset } = this.#ctx.sessions.list.getSnapshot().byId[sessionId] ?? {}
    const { items } = await this.#call<{ items: { workspaceId: string; sessionIds: string[] }[] }>(
      'workspace/list',
    )
    const workspaceId = items.find(({ sessionIds }) => sessionIds.includes(sessionId))?.workspaceId
    // Without a place the host would choose its own folder, and the tools would run there.
    if (!workspaceId && !cwd) throw new HostError(`session ${sessionId} has no folder`)
    const request = { agentPreset, ...(workspaceId ? { workspaceId } : { cwd }) }
    return (await this.#call<{ sessionId: string }>('session/create', request)).sessionId
  }

  /** A fork inherits what was waiting: the request itself, which would run twice, and any queued behind it. */
  async #dropQueue(sessionId: string) {
    const { values } = await this.#call<{ values: { inbox: Inbox } }>('session/projections', { sessionId })
    const steers = values.inbox['next-step']?.filter(({ source }) => source.kind === 'user')
    for (const { id: itemId } of [values.inbox['next-turn'] ?? [], steers ?? []].flat()) {
      await this.#call('session/updateQueue', { sessionId, itemId, action: { kind: 'remove' } })
    }
  }

  async #call<Value>(method: string, request?: object): Promise<Value> {
    const { rpc } = this.#ctx.connection
    const reply = await (this.#is01
      ? rpc.call('/api', method.replace('/', '.'), request ?? {})
      : rpc.call('/api', method, { args: { request } }))
    if (!reply.ok) throw new HostError(reply.error.message)
    return reply.value as Value
  }
}
