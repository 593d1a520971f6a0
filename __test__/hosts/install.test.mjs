import { cp, mkdtemp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { cacheRoot, installRelease, packTarball, projectRoot } from '../support/hosts.mjs'

const RUST_BUILD_TIMEOUT_MS = 30 * 60_000

/** A user's project outside the checkout, with the package installed from `source`. */
async function projectWith(source, env) {
  const cwd = await mkdtemp(join(tmpdir(), 'dsh-local-feedback-user-'))
  onTestFinished(() => rm(cwd, { recursive: true }))
  await cp(join(import.meta.dirname, 'install'), cwd, { recursive: true })
  await writeFile(join(cwd, 'package.json'), JSON.stringify({ private: true }))
  await execa('npm', ['install', '--no-audit', '--no-fund', source], { cwd, env })
  return cwd
}

async function expectToStoreAndList(cwd) {
  for (const [note, script] of Object.entries({ import: 'import.mjs', require: 'require.cjs' })) {
    const { stdout } = await execa(process.execPath, [script], { cwd })
    expect(JSON.parse(stdout)).toMatchObject({ ok: true, value: { items: [{ messageId: 'answer', note }] } })
  }
}

test('installed from the tarball, it stores and lists a rating by import and by require', async () => {
  await expectToStoreAndList(await projectWith((await packTarball()).path))
})

test('the tarball brings no install script and no other package', async () => {
  const modules = join(await projectWith((await packTarball()).path), 'node_modules')
  const { scripts } = JSON.parse(await readFile(join(modules, 'dsh-local-feedback/package.json'), 'utf8'))

  expect(Object.keys(scripts).filter((name) => name.endsWith('install'))).toEqual([])
  expect((await readdir(modules)).filter((name) => !name.startsWith('.'))).toEqual(['dsh-local-feedback'])
})

test('the declarations are assignable to the stock plugin’s', async () => {
  const cwd = await projectWith((await packTarball()).path)
  const { folder } = await installRelease('0.1')
  await symlink(join(folder, 'node_modules/@deepseek-ai'), join(cwd, 'node_modules/@deepseek-ai'))

  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2022']
  const tsc = join(projectRoot, 'node_modules/.bin/tsc')
  const { stdout, exitCode } = await execa(tsc, [...flags, 'stock-types.mts'], { cwd, reject: false })
  expect({ stdout, exitCode }).toEqual({ stdout: '', exitCode: 0 })
})

// npm clones the checkout, so this covers what is committed.
test(
  'installed from a git URL, it builds itself, then stores and lists a rating',
  { timeout: RUST_BUILD_TIMEOUT_MS },
  async () => {
    const env = { CARGO_TARGET_DIR: join(cacheRoot, 'git-install-target') }
    await expectToStoreAndList(await projectWith(`git+${pathToFileURL(projectRoot)}`, env))
  },
)
