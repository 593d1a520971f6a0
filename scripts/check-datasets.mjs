/**
 * Exports datasets from sessions on both real hosts, and has Hugging Face `datasets` and TRL read them.
 * Needs a build, Python 3 with venv, and access to huggingface.co for a tokenizer.
 */
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import {
  cached,
  cacheRoot,
  createSession,
  forkSession,
  GENERATIONS,
  Host,
  prompt,
  unwrap,
  writeSession,
} from '../rig/index.mjs'

/** The JSON reader of pyarrow 27.0.0 fails on long lines, whatever they hold. */
const LIBRARIES = ['datasets==5.2.0', 'pyarrow==26.0.1', 'transformers==5.27.1', 'jinja2==3.1.6']
/** Installed without its dependencies: its chat-template step does not need torch. */
const TRL = 'trl==1.21.0'

/** The loader infers its columns from the first 10 MiB, so that much has no tools and the rest has. */
const PLAIN_PAIRS = 24
const LONG_QUESTION = '这一段很长，而且没有用到任何工具。'.repeat(9000)

/** The real turns alone, which the loader must take without being told the columns. */
const AGENT_ONLY = ['--workspace', '.']

const EXPORTS = {
  kto: ['--format', 'kto'],
  sft: ['--format', 'sft'],
  dpo: ['--format', 'dpo'],
  'kto-reasoning': ['--format', 'kto', '--reasoning', '--turns', '1', ...AGENT_ONLY],
  'sft-reasoning': ['--format', 'sft', '--reasoning', ...AGENT_ONLY],
  'dpo-string-arguments': ['--format', 'dpo', '--tool-arguments', 'string', ...AGENT_ONLY],
}

const TOOL_TURN = [
  {
    reasoning: '先看看。',
    text: 'Let me look.',
    toolCalls: [
      { name: 'bash', input: { command: 'echo 你好', description: 'Say hello' } },
      { name: 'read', input: { file_path: 'notes.txt', limit: 5 } },
    ],
  },
  { toolCalls: [{ name: 'todo_write', input: { todos: [{ content: '买牛奶', status: 'pending' }] } }] },
  { reasoning: 'That is all.', text: '笔记里写着：买牛奶 🥛' },
]

async function installPython() {
  const folder = await cached([...LIBRARIES, TRL].join('-').replaceAll('==', '-'), async (venv) => {
    console.error('Installing datasets and TRL into .cache/')
    await execa('python3', ['-m', 'venv', venv])
    await execa(join(venv, 'bin/pip'), ['install', ...LIBRARIES])
    await execa(join(venv, 'bin/pip'), ['install', '--no-deps', TRL])
  })
  return join(folder, 'bin/python')
}

async function rate(host, { sessionId, messageIds }, rating) {
  for (const messageId of messageIds) {
    unwrap(await host.feedback.put({ sessionId, messageId, rating, ifVersion: null }))
  }
}

/** Rows come in order of session id, and these ids sort before those that the host makes up. */
async function ratePlainSessions(host) {
  for (let pair = 0; pair < PLAIN_PAIRS; pair++) {
    for (const rating of ['positive', 'negative']) {
      const turns = [{ question: `${pair}: ${LONG_QUESTION}`, steps: [{ text: `A ${rating} answer.` }] }]
      const session = { sessionId: `plain-${pair}-${rating}`, cwd: host.home.scratch, turns }
      await rate(host, await writeSession(host, session), rating)
    }
  }
}

/** Each preset has other tools. */
async function rateAgentSessions(host) {
  await writeFile(join(host.home.workspace, 'notes.txt'), '买牛奶\n')
  for (const agentPreset of ['minimal', 'standard']) {
    const parent = await createSession(host, { agentPreset })
    await rate(host, await prompt(host, parent, `Hello, ${agentPreset}`, { replies: TOOL_TURN }), 'positive')
    const fork = await forkSession(host, parent)
    const ask = (sessionId, replies) => prompt(host, sessionId, '笔记里写了什么？', { replies })
    await rate(host, await ask(parent, [{ text: '不知道。' }]), 'negative')
    await rate(host, await ask(fork, TOOL_TURN), 'positive')
  }
}

async function exportDatasets(generation, folder) {
  const host = await Host.start(generation)
  try {
    await ratePlainSessions(host)
    await rateAgentSessions(host)
    const cli = join(host.home.installedPackage, 'dist/cli.js')
    const files = []
    for (const [name, flags] of Object.entries(EXPORTS)) {
      files.push(join(folder, `dsh-${generation}-${name}.jsonl`))
      const args = ['export', '--home', host.home.path, '--output', files.at(-1), ...flags]
      await execa('node', [cli, ...args], { cwd: host.home.workspace })
    }
    return files
  } finally {
    await host.dispose()
  }
}

const python = await installPython()
const folder = join(cacheRoot, 'datasets')
await mkdir(folder, { recursive: true })
const files = []
for (const generation of GENERATIONS) files.push(...(await exportDatasets(generation, folder)))

const check = join(import.meta.dirname, 'check_datasets.py')
const env = { HF_HOME: join(cacheRoot, 'huggingface') }
process.exitCode =
  (await execa(python, [check, ...files], { env, stdio: 'inherit', reject: false })).exitCode ?? 1
