import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { lock } from 'proper-lockfile'

export const projectRoot = resolve(import.meta.dirname, '..')
export const cacheRoot = join(projectRoot, '.cache')

/**
 * The folder `.cache/<name>`, filled by `fill` unless an earlier run finished doing so.
 * It is built in place under a lock, since Python and conda environments cannot be moved.
 * @param {string} name
 * @param {(folder: string) => Promise<unknown>} fill
 */
export async function cached(name, fill) {
  const folder = join(cacheRoot, name)
  const finished = join(folder, '.finished')
  if (existsSync(finished)) return folder

  await mkdir(folder, { recursive: true })
  const release = await lock(folder, {
    realpath: false,
    stale: 30_000,
    retries: { retries: 2400, factor: 1, minTimeout: 250 },
  })
  try {
    if (!existsSync(finished)) {
      await rm(folder, { recursive: true })
      await mkdir(folder, { recursive: true })
      await fill(folder)
      await writeFile(finished, '')
    }
    return folder
  } finally {
    await release()
  }
}
