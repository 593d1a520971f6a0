/**
 * `npm run build`: the addon, the JavaScript and the browser bundle, into `dist/`.
 *
 *   node scripts/build.mjs [native|js] [flags for `napi build`, such as --target]
 *   node scripts/build.mjs --declarations   after a build, writes the committed .d.ts files
 *   node scripts/build.mjs --check          after a build, fails if they have drifted
 */
import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

import { build } from 'esbuild'

import { buildBrowser } from './build-browser.mjs'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))

function buildNative(flags) {
  const manifest = createRequire(import.meta.url).resolve('@napi-rs/cli/package.json')
  const napi = join(dirname(manifest), JSON.parse(readFileSync(manifest, 'utf8')).bin.napi)
  const output = ['--output-dir', 'dist', '--js', 'binding.js', '--dts', 'binding.d.ts']
  mkdirSync('dist', { recursive: true })
  // Cargo's output goes to standard error, which leaves `npm pack` its standard output.
  execFileSync(
    process.execPath,
    [napi, 'build', '--platform', '--release', '--features', 'node', ...output, ...flags],
    {
      stdio: ['ignore', 2, 2],
    },
  )
}

async function buildJavaScript() {
  // CommonJS, so that the root loads by `require` as well as by `import`, in Jest too.
  const entryPoints = ['js/index.ts', 'js/api/testing.ts', 'js/cli.ts']
  await build({
    entryPoints,
    outdir: 'dist',
    entryNames: '[name]',
    bundle: true,
    platform: 'node',
    format: 'cjs',
    // The wheels of dsh 0.1.5 and 0.2 run plugins in a Node 24 of their own.
    target: 'node24',
  })
  await buildBrowser()
}

/** Each committed declaration file, with what it should hold. */
async function declarations() {
  const { generateDtsBundle } = await import('dts-bundle-generator')
  const output = { exportReferencedTypes: false }
  const entries = ['js/index.ts', 'js/api/testing.ts'].map((filePath) => ({ filePath, output }))
  const [index, testing] = generateDtsBundle(entries, { preferredConfigPath: 'tsconfig.json' })
  return { 'index.d.ts': index, 'testing.d.ts': testing }
}

const [first, ...rest] = process.argv.slice(2)
if (first === '--declarations' || first === '--check') {
  const settle = (file, generated) => {
    if (first === '--declarations') writeFileSync(file, generated)
    else if (readFileSync(file, 'utf8') !== generated) {
      console.error(`${file} has drifted; run \`node scripts/build.mjs --declarations\``)
      process.exitCode = 1
    }
  }
  const { GENERATED, generateTypes } = await import('./generate-types.mjs')
  // The others are compiled against these two.
  settle(GENERATED, await generateTypes())
  settle('js/api/binding.d.ts', readFileSync('dist/binding.d.ts', 'utf8'))
  for (const [file, generated] of Object.entries(await declarations())) settle(file, generated)
} else {
  if (first !== 'js') buildNative(first === 'native' ? rest : process.argv.slice(2))
  if (first !== 'native') await buildJavaScript()
}
