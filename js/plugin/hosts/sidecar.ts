import { join } from 'node:path'

import type { StockSidecar } from '../../api/host'
import { homePath, type Context } from '../harness'

const UNIT = { name: 'message_feedback', version: 0, tables: ['sessions'], hasGlobal: false }
const FILE_NAME = `${UNIT.name}.json`

interface Domains {
  readonly config: { readonly backend: string; readonly routes?: Readonly<Record<string, string>> }
}

interface Backend {
  readonly root?: unknown
  readonly kv: {
    open(
      unit: typeof UNIT,
    ): Promise<{ loadAll(): Promise<{ readonly tables: unknown }>; close(): Promise<void> }>
  }
}

/** Finds what dsh 0.1's stock plugin stored, in whichever back end the host gives that unit. */
export async function findSidecar(ctx: Context): Promise<StockSidecar | null> {
  const domains = ctx.get('storageDomain') as Domains | undefined
  const storage = ctx.get('storage') as { readonly backend: { get(name: string): Backend } } | undefined
  if (!domains || !storage) {
    const file = homePath(ctx, 'storages', FILE_NAME)
    return file === undefined ? null : { file }
  }

  const name = domains.config.routes?.[UNIT.name] ?? domains.config.backend
  const backend = storage.backend.get(name)
  // Rust reads the file off the event loop, and gets more out of a damaged one than the back end would.
  if (name === 'json' && typeof backend.root === 'string') return { file: join(backend.root, FILE_NAME) }

  const unit = await backend.kv.open(UNIT)
  try {
    return { tables: (await unit.loadAll()).tables }
  } finally {
    await unit.close()
  }
}
