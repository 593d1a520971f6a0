// dsh makes whatever model is chosen for a session the default as well. The default is put back here, in
// the same call, so that a tab which closes or loses its connection cannot leave it changed.
import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'

import { malformed } from '../api/errors'
import { has, type Context, type Sessions } from './harness'
import { unsupportedHost } from './hosts'
import type { SelectModelRequest, SelectModelResult } from './remote-api'

const SETTINGS_SECTION = 'agent-default-model'

interface DefaultModel {
  currentSelection(): object
  saveSelection(selection: object): Promise<void>
}

interface Selector {
  /** Says whether the host took the model. */
  select(request: SelectModelRequest): Promise<boolean>
  putBack(): Promise<void>
}

interface SessionController {
  selectModel(request: SelectModelRequest): Promise<unknown>
}

interface ApiProxy {
  readonly sessions: {
    selectModel(call: { rpcId: string; payload: SelectModelRequest }): Promise<{ result: { ok: boolean } }>
  }
}

interface Settings {
  describe(): readonly { readonly ns: string; readonly user?: object }[]
  replace(section: string, values: object): Promise<void>
}

function unlessUnavailable(error: unknown): false {
  if (Object(error).code !== 'session/model-unavailable') throw error
  return false
}

/** This host saves in the background but in order, and drops a setting that equals the built-in one. */
function selectorOf02(ctx: Context, defaults: DefaultModel): Selector | undefined {
  const controller = ctx.get('sessionController')
  if (!has<SessionController>(controller, 'selectModel')) return undefined
  const before = defaults.currentSelection()
  return {
    select: (request) => controller.selectModel(request).then(() => true, unlessUnavailable),
    putBack: () => defaults.saveSelection(before),
  }
}

/** Saving the old default would pin it for a user who had chosen none, so their own settings go back. */
function selectorOf01(ctx: Context): Selector | undefined {
  const [api, settings] = [ctx.get('apiProxy') as ApiProxy | undefined, ctx.get('settings')]
  if (!api || !has<Settings>(settings, 'describe', 'replace')) return undefined
  const before = settings.describe().find(({ ns }) => ns === SETTINGS_SECTION)?.user ?? {}
  return {
    select: async (payload) => (await api.sessions.selectModel({ rpcId: randomUUID(), payload })).result.ok,
    putBack: () => settings.replace(SETTINGS_SECTION, before),
  }
}

async function selectModel(ctx: Context, request: SelectModelRequest): Promise<SelectModelResult> {
  const { sessionId, provider, model } = Object(request) as SelectModelRequest
  for (const [field, value] of Object.entries({ sessionId, provider, model })) {
    if (typeof value !== 'string' || !value) throw malformed(`${field}: expected a string that is not empty`)
  }
  const defaults = ctx.get('agentDefaultModel')
  if (!has<DefaultModel>(defaults, 'currentSelection', 'saveSelection')) throw unsupportedHost()
  const selector = selectorOf02(ctx, defaults) ?? selectorOf01(ctx)
  if (!selector) throw unsupportedHost()
  // The host would resume a session that is not live.
  if (!(ctx.get('sessions') as Sessions).get(sessionId)) {
    return { ok: false, error: { code: 'session-not-found', sessionId } }
  }

  const before = defaults.currentSelection()
  if (!(await selector.select({ sessionId, provider, model }))) {
    return { ok: false, error: { code: 'model-unavailable' } }
  }
  await selector.putBack().catch((error: unknown) => {
    // Where settings cannot be written, the host could not change them either.
    if (!isDeepStrictEqual(defaults.currentSelection(), before)) throw error
  })
  return { ok: true, value: { selected: true } }
}

/** One call at a time: a second would take the first one's model for the default. */
export function modelSelector(ctx: Context): (request: SelectModelRequest) => Promise<SelectModelResult> {
  let last: Promise<unknown> = Promise.resolve()
  return (request) => {
    const run = () => selectModel(ctx, request)
    const result = last.then(run, run)
    last = result
    return result
  }
}
