import { execa } from 'execa'
import { describe, expect, test } from 'vitest'
import { CLI, cli, parseLines } from '../support/cli.mjs'
import { ratedHome } from '../support/rated-home.mjs'
import { SessionLog } from '../support/session-log.mjs'

/** Sets the title, clears the screen in both spellings, overwrites the line and reverses the rest. */
const HOSTILE = '\x1b]0;title\x07\x1b[2J\x9b2J\r\b\u202Eend'
const STEERING = /[^\P{Cc}\n\t]|\u202E/u
/** Bold, dim and colours: the only escapes that are ours. */
const STYLE = /\p{Cc}\[\d+m/gu

const COMMANDS = ['list', 'list --json', 'show 1', 'show 1 --json', 'stats', 'stats --by workspace', 'check']

/** Has hostile text in every stored field of rating 1, and in the session id of a rating without a log. */
async function hostileHome() {
  const home = ratedHome()
  const log = new SessionLog({ id: HOSTILE, cwd: HOSTILE })
  const answer = log.ask(HOSTILE).answer(HOSTILE, { id: HOSTILE, model: HOSTILE, provider: HOSTILE })
  home.save(log)
  const ids = { sessionId: HOSTILE, sessionCreatedAt: log.header.createdAt, workspace: HOSTILE }
  const version = crypto.randomUUID()
  const revisions = [{ version, at: 0, actor: HOSTILE, rating: 'positive' }]
  await home.seed([
    { ...ids, messageId: answer, model: HOSTILE, provider: HOSTILE, note: HOSTILE, version, revisions },
    { sessionId: `lost${HOSTILE}` },
  ])
  return home
}

function expectSpelledOut(printed, command) {
  expect(printed, command).not.toMatch(STEERING)
  expect(printed, command).toContain('\\u001b]0;title')
}

test('stored text is spelled out, so that it cannot steer a terminal at the end of a pipe', async () => {
  const home = await hostileHome()
  for (const command of COMMANDS) expectSpelledOut((await cli(home, command.split(' '))).stdout, command)
  expectSpelledOut((await cli(home, ['export', '--format', 'kto'])).stderr, 'the report of an export')
})

test('JSON and exported files keep such text exactly', async () => {
  const home = await hostileHome()
  const [shown] = parseLines((await cli(home, ['show', '1', '--json'])).stdout)

  expect(shown).toMatchObject({ note: HOSTILE, sessionId: HOSTILE, exchange: { answer: HOSTILE } })
  expect((await cli(home, ['export', '--format', 'csv'])).stdout).toContain(`"${HOSTILE}"`)
})

// The flags of `script` below are those of util-linux.
describe.runIf(process.platform === 'linux')('on a terminal', () => {
  /** What reaches a colour terminal from standard output. Standard error has our own progress bar. */
  async function inColour(home, command, columns, settings) {
    const line = `stty cols ${columns} rows 24 -onlcr; "$NODE" "$CLI" ${command} 2>/dev/null`
    const terminal = { PATH: process.env.PATH, SHELL: '/bin/sh', TERM: 'xterm', ...settings }
    const env = { ...terminal, NODE: process.execPath, CLI, DSH_HOME: home.path, HOME: home.scratch }
    const options = { env, extendEnv: false, stdin: 'ignore' }
    return (await execa('script', ['-qc', line, '/dev/null'], options)).stdout
  }

  const onTerminal = async (...call) => (await inColour(...call)).replaceAll(STYLE, '')

  test('headings are bold, unless NO_COLOR is set', async () => {
    const home = await hostileHome()

    expect(await inColour(home, 'show 1', 300)).toContain('\x1b[1mAnswer\x1b[0m')
    expect(await inColour(home, 'show 1', 300, { NO_COLOR: '1' })).not.toMatch(STEERING)
  })

  test('no stored text can steer it, not even in an export', async () => {
    const home = await hostileHome()
    const exports = ['jsonl', 'csv', 'stock', 'kto'].map((format) => `export --format ${format}`)
    for (const command of [...COMMANDS, ...exports]) {
      expectSpelledOut(await onTerminal(home, command, 300), command)
    }
  })

  test('stats draws the share and its interval as a bar', async () => {
    const home = ratedHome()
    await home.seed(
      ['positive', 'negative'].flatMap((rating) => Array.from({ length: 5 }, () => ({ rating }))),
    )

    expect(await onTerminal(home, 'stats', 100)).toMatch(/24% to {2}76% {2}█{5}▓{5}░{5}·{5}$/)
  })

  test('stats gives up its bar for the medians where both do not fit', async () => {
    const [home, log] = [ratedHome(), new SessionLog({ id: 's' }).ask('Why?')]
    await home.rate(log, log.answer('So.', { model: 'deepseek-v4-flash' }), 'positive')

    expect(await onTerminal(home, 'stats', 80)).toMatch(/SECONDS\n.{60,77}0\.0$/)
  })

  test.each(['list', 'stats --by category'])('`%s` fits in 80 columns', async (command) => {
    const home = ratedHome()
    await home.seed([
      { model: 'deepseek-v4-flash', category: 'instruction-following', note: 'long '.repeat(40) },
    ])

    const widths = (await onTerminal(home, command, 80)).split('\n').map((row) => row.length)
    expect(widths).toHaveLength(2)
    expect(Math.max(...widths)).toBeLessThanOrEqual(80)
  })
})
