/** The hosts that a section measures, and the two ways to call them. */
import { copyFile, mkdir, open } from 'node:fs/promises'
import { dirname } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { Home, Host } from '../rig/index.mjs'

const WORKLOADS = new URL('workloads.mjs', import.meta.url).href

/** The plugin's one pass over all logs begins 2 s after it starts, and is brief in an empty home. */
const BACKGROUND_IMPORT_OVER_MS = 2500

/** Each runs an export of `workloads.mjs` against the host's `messageFeedback`. */
export const inProcess = (host, name, request) =>
  host.run(
    async (ctx, call, { load }) => (await load(call.url))[call.name](ctx.messageFeedback, call.request),
    { url: WORKLOADS, name, request },
  )
export const overHttp = async (host, name, request) => (await import(WORKLOADS))[name](host.feedback, request)

export const TRANSPORTS = { inProcess, overHttp }

async function install(store, database) {
  await mkdir(dirname(database))
  await copyFile(store, database)
  // Or the first timed commits would wait for the copy to reach the disk.
  const file = await open(database, 'r+')
  await file.sync().finally(() => file.close())
}

/**
 * Calls `use` with one idle host for each set-up, and removes them afterwards.
 * @param {{ generation?: string, stock?: boolean, packageRoot?: string, store?: string }[]} setups
 *   `store` is a database to start from.
 */
export async function withHosts(usualGeneration, setups, use) {
  const [homes, hosts] = [[], []]
  try {
    for (const { generation = usualGeneration, store, ...plugin } of setups) {
      const home = await Home.create(generation, plugin)
      homes.push(home)
      if (store) await install(store, home.database)
      hosts.push(await Host.start(generation, { home }))
    }
    await delay(BACKGROUND_IMPORT_OVER_MS)
    return await use(...hosts)
  } finally {
    await Promise.all(hosts.map((host) => host.dispose()))
    await Promise.all(homes.map((home) => home.remove()))
  }
}

/** Calls `use` with `{ stock, ours }`: two hosts that differ only in the feedback plugin. */
export function withStockAndOurs(generation, use) {
  return withHosts(generation, [{ stock: true }, {}], (stock, ours) => use({ stock, ours }))
}
