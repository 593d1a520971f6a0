import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { homeForTest, packTarball, startModel } from '../support/hosts.mjs'

test('in the headless profile, dsh 0.2 loads the plugin and names it to the model’s provider', async () => {
  const home = await homeForTest('0.2', { stock: true })
  const model = await startModel()
  onTestFinished(() => model.close())
  await home.plugin(['add', (await packTarball()).path], 'headless')

  async function namedPlugins(...flags) {
    const { stdout, stderr } = await home.headless(model, ...flags, 'Hello')
    expect(stdout).toContain('Mock answer')
    expect(stderr).not.toContain('local-feedback:')
    return JSON.stringify(model.requests.at(-1).body.dsh_plugin_packages ?? null)
  }

  // The list has only the plugins that are running.
  expect(await namedPlugins()).toContain('dsh-local-feedback')

  const patch = join(home.scratch, 'unnamed.yml')
  await writeFile(patch, '- id: plugin-package-inventory-deepseek\n  config: { enabled: false }\n')
  expect(await namedPlugins('--patch', patch)).toBe('null')
})
