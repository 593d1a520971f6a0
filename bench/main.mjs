/** Runs the chosen sections. docs/performance.md has the options and the method. */
import { availableParallelism, cpus, loadavg, type } from 'node:os'
import { parseArgs } from 'node:util'
import { GENERATIONS, WEB_GENERATIONS } from '../rig/index.mjs'
import { figure, missed, progress } from './report.mjs'
import { timed } from './sampling.mjs'
import { against } from './sections/against.mjs'
import { breadth } from './sections/breadth.mjs'
import { cold } from './sections/cold.mjs'
import { crowd } from './sections/crowd.mjs'
import { datasets } from './sections/datasets.mjs'
import { generations } from './sections/generations.mjs'
import { live } from './sections/live.mjs'
import { memory } from './sections/memory.mjs'
import { mentions } from './sections/mentions.mjs'
import { page } from './sections/page.mjs'
import { queries } from './sections/queries.mjs'
import { redaction } from './sections/redaction.mjs'
import { scaling } from './sections/scaling.mjs'
import { sidecar } from './sections/sidecar.mjs'
import { small } from './sections/small.mjs'
import { start } from './sections/start.mjs'
import { turns } from './sections/turns.mjs'

const ON_EACH_HOST = { live, small, cold, crowd, start, memory, scaling, datasets, mentions, turns }
const ON_NEWEST_HOST = { generations, breadth, sidecar, queries, page, redaction }
const SECTIONS = { ...ON_EACH_HOST, ...ON_NEWEST_HOST }

/** The comma-separated choices of an option, or all of them. */
function chosen(option, given, choices) {
  const names = given?.split(',') ?? choices
  const unknown = names.find((name) => !choices.includes(name))
  if (unknown === undefined) return names
  console.error(`--${option} takes ${choices.join(', ')}, not ${unknown}.`)
  process.exit(2)
}

const [text, flag] = [{ type: 'string' }, { type: 'boolean' }]
const { values } = parseArgs({
  options: { only: text, host: text, against: text, quick: flag, 'long-logs': flag },
})
const { only, host, quick, against: otherBuild, 'long-logs': longLogs } = values
const names = otherBuild && !only ? [] : chosen('only', only, Object.keys(SECTIONS))
const hosts = chosen('host', host ?? String(WEB_GENERATIONS), GENERATIONS)
  .toSorted()
  .toReversed()
/** A section's sample count or size: the second under `--quick`. */
const size = (full, reduced) => (quick ? reduced : full)

console.log(
  `\n${availableParallelism()} cores of ${cpus()[0].model}, ${type()}, Node ${process.versions.node},`,
  `load average ${figure(loadavg()[0])} at the start${quick ? ', with --quick' : ''}.\n`,
)

async function run(section, generation) {
  const { ms } = await timed(() => section({ generation, size, otherBuild, longLogs }))
  progress(`${section.name} on dsh ${generation} took ${Math.round(ms / 1000)} s`)
}

for (const name of names) {
  for (const generation of name in ON_EACH_HOST ? hosts : hosts.slice(0, 1))
    await run(SECTIONS[name], generation)
}
if (otherBuild) await run(against, hosts[0])

console.log(
  ['### Missed goals\n', ...missed.map((row) => `- ${row}`), missed.length ? '' : 'None.'].join('\n'),
)
