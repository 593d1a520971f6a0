import { resolve } from 'node:path'

import { addon } from '../api/native'
import { unsupportedHost } from './hosts'
import { homePath, type Context } from './harness'

const STOCK_ROW = 'message-feedback'
/** The stock plugin's. It is needed even when the addon cannot be loaded. */
export const DEFAULT_MAX_NOTE_BYTES = 8192

/** The `config` of the plugin row `local-feedback`. */
export interface PluginConfig {
  /** The SQLite file; a relative path starts at the dsh home. By default `local-feedback/feedback.sqlite3`. */
  readonly path?: string
  /** The longest note, in bytes of UTF-8. By default that of the stock row, else 8,192. */
  readonly maxNoteBytes?: number
  /** Who the history says made each change. By default the OS user. */
  readonly actor?: string
  /** `delete` is for network file systems. */
  readonly journalMode?: 'wal' | 'delete'
  /** `false` sends every log read through the host. */
  readonly directRead?: boolean
  /** `false` leaves the stock thumbs in the web app. */
  readonly controls?: boolean
}

const KEYS: (keyof PluginConfig)[] = [
  'path',
  'maxNoteBytes',
  'actor',
  'journalMode',
  'directRead',
  'controls',
]

interface Loader {
  entries(): Iterable<{ readonly options: { readonly id?: string; readonly config?: PluginConfig | null } }>
}

function stockMaxNoteBytes(ctx: Context): number | undefined {
  const rows = [...((ctx.get('loader') as Loader | undefined)?.entries() ?? [])]
  return rows.find(({ options }) => options.id === STOCK_ROW)?.options.config?.maxNoteBytes
}

/** Checks what is the plugin's own. The service checks the other values. */
export function resolveConfig(ctx: Context, config: unknown) {
  const given = config ?? {}
  if (typeof given !== 'object' || Array.isArray(given)) throw new TypeError('config: expected a mapping')
  const unknown = Object.keys(given).find((key) => !KEYS.some((known) => known === key))
  if (unknown !== undefined)
    throw new TypeError(`${unknown}: unknown key, expected one of ${KEYS.join(', ')}`)
  const {
    path = addon().DEFAULT_DATABASE,
    maxNoteBytes = stockMaxNoteBytes(ctx) ?? DEFAULT_MAX_NOTE_BYTES,
    directRead = true,
    controls = true,
    ...rest
  } = given as PluginConfig

  if (typeof path !== 'string' || path === '') throw new TypeError('path: expected the name of a file')
  if (path.startsWith('~')) throw new TypeError('path: `~` is not expanded; give the whole path')
  for (const [key, value] of Object.entries({ directRead, controls })) {
    if (typeof value !== 'boolean') throw new TypeError(`${key}: expected true or false`)
  }
  const home = homePath(ctx)
  if (home === undefined) throw unsupportedHost()
  return { service: { ...rest, path: resolve(home, path), maxNoteBytes }, directRead, controls }
}
