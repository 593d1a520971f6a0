import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { cached, projectRoot } from './cache.mjs'

async function filesUnder(root, path) {
  const absolute = join(root, path)
  if (!existsSync(absolute)) return []
  if ((await stat(absolute)).isFile()) return [path]
  const children = (await readdir(absolute)).toSorted()
  return (await Promise.all(children.map((child) => filesUnder(root, join(path, child))))).flat()
}

/** The publishable files, read once so that a build running meanwhile cannot change what the key names. */
async function snapshot(root, manifest) {
  const paths = (
    await Promise.all([...manifest.files, 'README.md', 'LICENSE'].map((path) => filesUnder(root, path)))
  ).flat()
  const files = await Promise.all(paths.map(async (path) => [path, await readFile(join(root, path))]))
  // npm before 11 runs `prepare` even under --ignore-scripts.
  const scripts = { ...manifest.scripts, prepare: undefined }
  return [...files, ['package.json', JSON.stringify({ ...manifest, scripts }, null, 2)]]
}

/**
 * Packs the package in `root` as last built, once per distinct content.
 * @returns {Promise<{ key: string, path: string }>}
 */
export async function packTarball(root = projectRoot) {
  const manifest = JSON.parse(await readFile(join(root, 'package.json'), 'utf8'))
  if (!existsSync(join(root, manifest.main)))
    throw new Error(`Nothing to pack: run \`npm run build\` in ${root}.`)

  const files = await snapshot(root, manifest)
  const hash = createHash('sha256')
  for (const [path, content] of files) hash.update(`${path}\0${content.length}\0`).update(content)
  const key = hash.digest('hex').slice(0, 16)

  const folder = await cached(`packages/${key}`, async (destination) => {
    const stage = join(destination, 'stage')
    for (const [path, content] of files) {
      await mkdir(dirname(join(stage, path)), { recursive: true })
      await writeFile(join(stage, path), content)
    }
    await execa('npm', ['pack', '--ignore-scripts', '--pack-destination', destination], { cwd: stage })
    await rm(stage, { recursive: true })
  })
  return { key, path: join(folder, `${manifest.name}-${manifest.version}.tgz`) }
}
