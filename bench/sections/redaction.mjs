/** Redaction, against DataClaw's on the same text, and what it adds to an export. */
import assert from 'node:assert/strict'
import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa, execaNode } from 'execa'
import { projectRoot, pythonWith, Random, seedRatings, writeSession } from '../../rig/index.mjs'
import { withHosts } from '../hosts.mjs'
import { figure, multiple, printTable, speedup } from '../report.mjs'
import { interleave, median, sum, timed } from '../sampling.mjs'

const TURNS = 20
const FILE_LENGTH = { min: 2000, max: 30_000 }

/** Prints the milliseconds of CPU that redaction takes, without start-up or reading. */
const DATACLAW = `
import json, sys, time
from dataclaw.secrets import redact_text
texts = json.load(open(sys.argv[1], encoding="utf-8"))
start = time.process_time()
assert sum(redact_text(text)[1] for text in texts) > 0
print((time.process_time() - start) * 1000)
`
const PRINT_CPU =
  'data:text/javascript,process.on("exit",()=>{const{user,system}=process.cpuUsage();console.error((user+system)/1000)})'

/** Real code and prose, each text once: a text that recurs is scanned only once by us. */
async function installedFiles(wanted) {
  const folder = join(projectRoot, 'node_modules')
  const paths = (await readdir(folder, { recursive: true })).filter((path) =>
    /(\.d\.ts|index\.js|[a-z]\.mjs|\.md)$/.test(path),
  )
  const [texts, random] = [new Set(), new Random('files')]
  while (texts.size < wanted) {
    const [path] = paths.splice(random.below(paths.length), 1)
    const text = await readFile(join(folder, path), 'utf8')
    if (text.length >= FILE_LENGTH.min && text.length <= FILE_LENGTH.max) texts.add(text)
  }
  return [...texts]
}

/** Each turn reads a file, and the first question holds a key. Gives every text that was said. */
async function addRatedSession(host, files, random) {
  const key = `sk-${Array.from({ length: 32 }, () => random.pick('0123456789abcdef')).join('')}`
  const turns = files.map((output, index) => ({
    question: index === 0 ? `请用${key}调用接口。` : `What does file ${index} do?`,
    steps: [{ tool: { command: `cat ${index}`, output } }, { text: `File ${index} looks fine.` }],
  }))
  const sessionCreatedAt = Date.now()
  const { sessionId, messageIds } = await writeSession(host, {
    turns,
    createdAt: sessionCreatedAt,
    flush: false,
  })
  const target = { sessionId, sessionCreatedAt, workspace: host.home.workspace, messageId: messageIds.at(-1) }
  return {
    rating: { ...target, rating: 'positive', createdAt: sessionCreatedAt },
    texts: turns.flatMap(({ question, steps: [{ tool }, { text }] }) => [
      question,
      tool.command,
      tool.output,
      text,
    ]),
  }
}

async function timeExport({ home }, ...flags) {
  const args = ['--home', home.path, 'export', '--format', 'sft', '--json', ...flags]
  const options = { nodeOptions: ['--import', PRINT_CPU], stdout: 'ignore' }
  const { ms, value } = await timed(() =>
    execaNode(join(home.installedPackage, 'dist/cli.js'), args, options),
  )
  const [report, cpu] = value.stderr.split('\n').map((line) => JSON.parse(line))
  return { ms, cpu, report }
}

export async function redaction({ generation, size }) {
  const python = await pythonWith(['dataclaw==0.4.2'])
  const sessions = size(50, 5)
  const files = await installedFiles(sessions * TURNS)

  await withHosts(generation, [{}], async (host) => {
    const [written, random] = [[], new Random('keys')]
    while (files.length > 0) written.push(await addRatedSession(host, files.splice(0, TURNS), random))
    await seedRatings(
      host,
      written.map(({ rating }) => rating),
    )
    const texts = written.flatMap((session) => session.texts)
    const textsFile = join(host.home.scratch, 'texts.json')
    await writeFile(textsFile, JSON.stringify(texts))

    const subjects = {
      peer: async () => Number((await execa(python, ['-c', DATACLAW, textsFile])).stdout),
      redacted: () => timeExport(host),
      plain: () => timeExport(host, '--no-redact'),
    }
    const { peer, redacted, plain } = await interleave(size(7, 1), subjects, (sample) => sample())
    for (const { report } of redacted)
      assert.ok(report.rows === sessions && report.redacted.api_key >= sessions)

    const megabytes = figure(sum(texts.map((text) => Buffer.byteLength(text))) / 1e6)
    const unredacted = median(plain.map(({ cpu }) => cpu))
    const { Work, n, Stock, ...rest } = speedup(
      'Redaction alone',
      { stock: peer, ours: redacted.map(({ cpu }) => cpu - unredacted) },
      { goal: 5 },
    )
    printTable(`Redacting ${megabytes} MB of code and prose (ms of CPU, all threads)`, [
      { Work, n, DataClaw: Stock, ...rest },
    ])
    const [withIt, without] = [redacted, plain].map((samples) => samples.map(({ ms }) => ms))
    printTable(`Exporting it from ${sessions} sessions, against --no-redact (ms)`, [
      multiple('sft by the command', withIt, without),
    ])
  })
}
