/**
 * Follows the recipes of docs/training.md, on sessions from each real host or from those named as arguments.
 * Needs a build, micromamba, and access to huggingface.co for a tokenizer.
 */
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa, execaNode } from 'execa'
import { cacheRoot, GENERATIONS, Host, projectRoot, pythonWith, pythonWithTorch } from '../rig/index.mjs'
import { rateAgentSessions, rateLongSessions, rateSamples } from './datasets/sessions.mjs'

/** The JSON reader of pyarrow 27.0.0 fails on long lines, whatever they hold. */
const TRL = ['trl==1.21.0', 'datasets==5.2.0', 'pyarrow==26.0.1', 'transformers==5.27.1']
/** It pins older releases of the same libraries. */
const LLAMA_FACTORY = ['llamafactory==0.9.5']

/** For each heading of the page, its code by language. */
async function readRecipes() {
  const page = await readFile(join(projectRoot, 'docs/training.md'), 'utf8')
  const sections = page.split(/^#{2,} /m).map((section) => {
    const blocks = [...section.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, code]) => [
      language,
      code,
    ])
    return [section.split('\n')[0], Object.fromEntries(blocks)]
  })
  return Object.fromEntries(sections)
}

/** Fails if a rating is left out for a reason that needs a look. The report is saved beside the rows. */
async function runExport({ home }, folder, line) {
  const args = [...line.trim().split(' ').slice(1), '--home', home.path, '--json']
  const { stderr } = await execaNode(join(home.installedPackage, 'dist/cli.js'), args, { cwd: folder })
  await writeFile(join(folder, `${args[args.indexOf('--output') + 1]}.report`), stderr)
}

async function exportDatasets(generation, recipes, folder) {
  const host = await Host.start(generation)
  const write = (name, flags) =>
    runExport(host, folder, `dsh-local-feedback export --output ${name}.jsonl ${flags}`)
  try {
    await rateAgentSessions(host)
    const samples = await rateSamples(host)
    for (const { sh } of Object.values(recipes)) if (sh) await runExport(host, folder, sh)
    await write('reasoning', '--format kto --reasoning --turns 1 --metadata')
    await write('text-arguments', '--format kto --tool-arguments string')
    for (const sample of samples) await write(sample, `--format kto --session ${sample}`)
    await rateLongSessions(host)
    await write('long', '--format kto')
  } finally {
    await host.dispose()
  }
}

const torch = await pythonWithTorch()
const [trl, llamaFactory] = [await pythonWith(TRL, torch), await pythonWith(LLAMA_FACTORY, torch)]
const checks = [
  [trl, 'tiny_model.py'],
  [trl, 'check_files.py'],
  [trl, 'check_trl.py'],
  [llamaFactory, 'check_llama_factory.py'],
]
const recipes = await readRecipes()

for (const generation of process.argv.length > 2 ? process.argv.slice(2) : GENERATIONS) {
  console.log(`\ndsh ${generation}`)
  const folder = join(cacheRoot, 'datasets', generation)
  await rm(folder, { recursive: true, force: true })
  await mkdir(folder, { recursive: true })
  await writeFile(join(folder, 'recipes.json'), JSON.stringify(recipes))
  await exportDatasets(generation, recipes, folder)

  const env = {
    HF_HOME: join(cacheRoot, 'huggingface'),
    HF_DATASETS_CACHE: join(folder, 'cache'),
    PYTHONDONTWRITEBYTECODE: '1',
  }
  for (const [python, check] of checks) {
    const options = { cwd: folder, env, stdout: 'inherit', reject: false }
    const { failed, stderr } = await execa(python, [join(import.meta.dirname, 'datasets', check)], options)
    if (failed) {
      console.error(stderr.slice(-4000))
      process.exitCode = 1
    }
  }
}
