/** The 0.1.5 wheel cannot list the presets inside its own executable, so this plugin copies them out. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

export const inject = ['loader']

export async function apply(ctx) {
  const { SHIPPED_PRESET_ROOT } = await ctx.loader.import('@deepseek-ai/dsh-agent-presets')
  for (const preset of ['minimal', 'standard']) {
    const folder = join(homedir(), 'presets', preset)
    if (existsSync(folder)) continue
    mkdirSync(folder, { recursive: true })
    for (const file of ['preset.yml', 'agent.cordis.yml']) {
      writeFileSync(join(folder, file), readFileSync(join(SHIPPED_PRESET_ROOT, preset, file)))
    }
  }
}
