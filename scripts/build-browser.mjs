/** Bundles the browser plugin into `dist/client.js`, one script for both host generations. */
import { readFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const root = new URL('..', import.meta.url)

export async function buildBrowser() {
  const { name } = JSON.parse(await readFile(new URL('package.json', root), 'utf8'))
  await build({
    absWorkingDir: fileURLToPath(root),
    entryPoints: ['js/browser/index.tsx'],
    outfile: 'dist/client.js',
    bundle: true,
    minify: true,
    format: 'cjs',
    target: 'es2022',
    loader: { '.css': 'text' },
    external: ['react', 'react/jsx-runtime', '@deepseek-ai/dsh-client-ui-primitives'],
    // The app loads a classic script, and hands its factory a `require` for the modules that it shares.
    banner: {
      js: [
        '/*! Includes Floating UI, Copyright (c) 2021-present Floating UI contributors, MIT License. */',
        `window.__ModuleLoader__.load({id:${JSON.stringify(name)},factory(require){const module={exports:{}};`,
      ].join('\n'),
    },
    footer: { js: 'return module.exports}});' },
    logLevel: 'warning',
  })
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildBrowser()
