import { defineConfig } from 'vitest/config'

const suite = (name, settings) => ({
  extends: true,
  test: { name, include: [`__test__/${name}/**/*.test.mjs`], ...settings },
})

const onRealHosts = {
  globalSetup: '__test__/support/install-hosts.mjs',
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 20_000 } },
}

export default defineConfig({
  test: {
    // Vite would rewrite the imports of functions that the rig sends into a host as source.
    server: { deps: { external: [/\/rig\//, /\/dist\//] } },
    projects: [
      suite('addon', { testTimeout: 30_000 }),
      suite('hosts', onRealHosts),
      suite('browser', onRealHosts),
    ],
  },
})
