import { execa } from 'execa'
import { describe, expect, test } from 'vitest'
import { AgentLog } from '../support/agent-log.mjs'
import { cli } from '../support/cli.mjs'
import { collectExport, ratedHome } from '../support/rated-home.mjs'

const FORMATS = [0, 2, 3, 4]

/** Rates an answer, and gives its exchange, which must be the same from the file and from a host. */
async function shown(log, answer, home = ratedHome()) {
  const { id } = await home.rate(log, answer, 'negative')
  const { exchange } = (await home.ratings.show({ id })).value
  const { seconds: _, ...untimed } = exchange.figures
  const fromHost = (await home.service.ratings.show({ id })).value.exchange
  expect(fromHost).toMatchObject({ ...exchange, figures: untimed })
  return exchange
}

const actionsOf = ({ turn }) => turn.items.filter(({ type }) => type === 'action')

async function oneAction(call) {
  const log = new AgentLog({ id: 's' })
  const exchange = await shown(log, log.turn('Go.', [call], 'Done.'))
  return { ...actionsOf(exchange)[0], summary: exchange.summary.text }
}

function busyTurn(format) {
  const log = new AgentLog({ id: 's', format })
  const usage = { inputTokens: 100, cacheReadTokens: 900, outputTokens: 7 }
  const read = (file_path, output) => ({ name: 'read', input: { file_path }, output })
  const diffs = [{ path: '/project/src/a.rs', oldText: 'one\ntwo', newText: 'one\n2' }]
  log.turn('Earlier.', [read('old.rs')], 'Yes.', { usage })
  log.begin(['user', 'Fix it.'], ['runtime-context', 'It is Monday.'])
  log.step('Looking.', [read('/project/src/a.rs', 'one\ntwo'), read('b.rs')], { usage, reasoning: 'Hm.' })
  log.say('user', 'Use digits.').say('time-context', 'It is noon.')
  log.step('', [{ name: 'edit', input: { file_path: '/project/src/a.rs' }, diffs }], { usage })
  log.step('', [
    { name: 'bash', input: { description: 'Test', command: 'make' }, output: 'No.', isError: true },
  ])
  const answer = log.step('Done.', [], { usage })
  log.end('completed', { time: log.header.createdAt + log.events.findLastIndex(isStart) + 2500 })
  log.turn('Later.', [], 'No.')
  return { log, answer }
}

const isStart = ({ type }) => type === 'turn/start'

test.each(FORMATS)('a turn of format %i is told in order, with what it cost', async (format) => {
  const { log, answer } = busyTurn(format)

  expect(await shown(log, answer)).toMatchObject({
    question: 'Fix it.\n\nUse digits.',
    answer: 'Done.',
    summary: { text: 'read 2, edited src/a.rs, ran 1 (1 failed)' },
    figures: { steps: 4, inputTokens: 3000, outputTokens: 21, seconds: 2.5 },
    turn: {
      ending: 'completed',
      items: [
        { type: 'request', from: 'user', text: 'Fix it.' },
        { type: 'text', text: 'Looking.' },
        { tool: 'read', argument: 'src/a.rs', failed: false, result: { text: 'one\ntwo', omitted: 0 } },
        { tool: 'read', argument: 'b.rs' },
        { type: 'steer', from: 'user', text: 'Use digits.' },
        { tool: 'edit', diffs: [{ path: 'src/a.rs', added: 1, removed: 1, lines: [' one', '-two', '+2'] }] },
        { tool: 'bash', argument: 'make', failed: true, result: { text: 'No.' } },
      ],
    },
  })
})

describe.each([0, 4])('the request, in format %i,', (format) => {
  const reply = {
    kind: 'answer_to_pending_question',
    answers: [{ id: 'q', selected: ['Blue'], custom: 'or red' }],
  }
  const CONTEXT = [
    'agent-instructions',
    'runtime-context',
    'time-context',
    'model-selection',
    'skill-catalog',
  ]

  async function askedBy(...messages) {
    const log = new AgentLog({ id: 's', format })
    log.turn('An earlier request', [], 'An earlier answer')
    const context = CONTEXT.map((kind) => [kind, 'Context'])
    log.begin(context[0], ...messages, ...context)
    return shown(log, log.step('Done.'))
  }

  test.each([
    [
      'goal',
      '<goal_round>\nObjective: "Say \\"hi\\""\nRound: 1/9\n\nGo on.\n</goal_round>',
      'goal',
      'Say "hi"',
    ],
    ['schedule', '[SCHEDULE REMINDER]\nreminder_prompt_json: "Check CI"', 'schedule', 'Check CI'],
    ['schedule', 'reminders_json: [{"reminder_prompt":"A"},{"reminder_prompt":"B"}]', 'schedule', 'A\nB'],
    ['user-question-reply', JSON.stringify(reply), 'reply', 'Blue\nor red'],
    ['coordinator', 'Review this', 'agent', 'Review this'],
    ['agent-message', 'Review this', 'agent', 'Review this'],
    ['team-message', 'Review this', 'agent', 'Review this'],
    ['webhook', 'A push', 'webhook', 'A push'],
    ['chat-bridge', 'From my phone', 'plugin', 'From my phone'],
    ['user', [{ type: 'image', attachment: { name: 'a.png' } }], 'user', '[image: a.png]'],
  ])('from a source `%s` is what was asked, without its frame', async (kind, content, from, text) => {
    expect(await askedBy([kind, content])).toMatchObject({
      question: text,
      turn: { items: [{ type: 'request', from, text }] },
    })
  })

  test.each(['subagent-settled', 'tool-jobs'])(
    'is not borrowed when a `%s` notice woke the agent',
    async (kind) => {
      expect(await askedBy([kind, 'It finished'], ['some-plugin', 'More context'])).toMatchObject({
        question: '',
        turn: { items: [], wokenBy: kind },
      })
    },
  )

  test('leaves out what a plugin adds to a user’s turn', async () => {
    expect((await askedBy(['some-plugin', 'Remember this'], ['user', 'Go.'])).question).toBe('Go.')
  })
})

test('a rating inside a turn judges it that far, and a replaced result is shown as it first was', async () => {
  const log = new AgentLog({ id: 's' }).begin(['user', 'Go.'])
  const answer = log.step('First.', [{ name: 'read', output: 'The whole file' }])
  const pruned = structuredClone(log.events.at(-1).data)
  pruned.message.content[0].text = 'Pruned'
  log.append('tool/result', pruned, { surfaceOp: { op: 'replace', startSeq: 3, endSeq: 3 } })
  log.say('user', 'A later steer').step('Second.', [{ name: 'bash' }])
  const exchange = await shown(log.end('max-tokens'), answer)

  expect(exchange).toMatchObject({ question: 'Go.', answer: 'First.', figures: { steps: 1 } })
  expect(actionsOf(exchange)).toMatchObject([{ tool: 'read', result: { text: 'The whole file' } }])
  expect([exchange.turn.ending, exchange.turn.cutOff]).toEqual([undefined, false])
})

describe('an action', () => {
  test.each([
    ['bash', 'No such file\n[exit code: 2]', true],
    ['bash', 'Fine\n[Command finished with exit code 0]', false],
    ['bash', '[timed out after 100ms]', true],
    ['bash', '[exit code: 2]\nwas in the file', false],
    ['read', 'A log\n[exit code: 2]', false],
  ])('of %s that gives %j has failed: %s', async (name, output, failed) => {
    expect(await oneAction({ name, output })).toMatchObject({ failed })
  })

  test.each([
    ['write', { file_path: 'a', content: 'x\ny\n' }, ['+x', '+y']],
    ['str_replace_editor', { command: 'str_replace', path: 'a', old_str: 'x', new_str: 'y' }, ['-x', '+y']],
  ])('of %s has a diff though the host logged none', async (name, input, lines) => {
    expect(await oneAction({ name, input })).toMatchObject({ diffs: [{ lines }], summary: 'edited a' })
    expect(await oneAction({ name, input, isError: true })).toMatchObject({
      diffs: [],
      summary: 'edited 0 files (1 failed)',
    })
  })

  test('with arguments that are not JSON shows them as they are', async () => {
    expect(await oneAction({ name: 'fetch', input: '{"url": "ht' })).toMatchObject({
      argument: '{"url": "ht',
      summary: 'used fetch',
    })
  })

  test('that a program made follows the call which ran it', async () => {
    const log = new AgentLog({ id: 's' }).begin(['user', 'Go.'])
    log.step('', [{ name: 'run_code' }, { name: 'grep' }])
    const inner = { rootCallId: 'call-1', subCallId: 'inner', name: 'read', arguments: { file_path: 'a' } }
    log.append('tool/ptc-dispatch', { ...inner, isError: true, content: [] })

    expect(actionsOf(await shown(log, log.step('Done.')))).toMatchObject([
      { tool: 'run_code', nested: false },
      { tool: 'read', argument: 'a', nested: true, failed: true },
      { tool: 'grep', nested: false },
    ])
  })

  test('has its long result and diff cut, and says by how much, unless it is shown in full', async () => {
    const [home, log] = [ratedHome(), new AgentLog({ id: 's' })]
    const calls = [
      { name: 'read', output: `${'🌤'.repeat(5000)}end` },
      { name: 'write', input: { file_path: 'a', content: 'x\n'.repeat(500) } },
    ]
    const [read, write] = actionsOf(await shown(log, log.turn('Go.', calls, 'Done.'), home))

    expect(read.result).toEqual({ text: '🌤'.repeat(4000), omitted: 1003 })
    expect(write.diffs).toMatchObject([{ added: 500, lines: { length: 400 }, omitted: 100 }])
    const { stdout } = await cli(home, ['show', '1'])
    expect(stdout).toContain('… 4603 more characters (--full)')
    expect(stdout).toContain('… 440 more lines (--full)')
    expect((await cli(home, ['show', '1', '--full'])).stdout).toContain('🌤end')
    const full = await home.ratings.show({ id: 1, full: true })
    expect(actionsOf(full.value.exchange)[0].result.omitted).toBe(0)
  })
})

describe('the command line', () => {
  async function busyHome() {
    const [home, { log, answer }] = [ratedHome(), busyTurn(4)]
    await home.rate(log, answer, 'negative')
    return home
  }

  test('shows the turn', async () => {
    const { stdout } = await cli(await busyHome(), ['show', '1'])

    expect(stdout.slice(stdout.indexOf('Did'), stdout.indexOf('History'))).toBe(`\
Did        read 2, edited src/a.rs, ran 1 (1 failed)
Took       4 steps, 3000 tokens in and 21 out, 2.5 s

Request
  Fix it.

Actions
  Looking.
  ✓ read src/a.rs
      one
      two
  ✓ read b.rs
      ok

Steer
  Use digits.

Actions
  ✓ edit src/a.rs
      src/a.rs +1 -1
       one
      -two
      +2
  ✗ bash (failed) make
      No.

Answer
  Done.

`)
  })

  test('says that an answer was cut off', async () => {
    const [home, log] = [ratedHome(), new AgentLog({ id: 's' }).begin(['user', 'Go.'])]
    const answer = log.step('ALTER TAB')
    await home.rate(log.end('max-tokens'), answer, 'negative')

    expect((await cli(home, ['show', '1'])).stdout).toContain(
      'Answer (cut off by the token limit)\n  ALTER TAB',
    )
  })

  test('lists the request where there is no note, what was done, and what matched', async () => {
    const { stdout } = await cli(await busyHome(), ['list', '--mentions', 'MAKE'])

    expect(stdout).toContain(
      '> Fix it.  Use digits.  [read 2, edited src/a.rs, ran 1 (1 failed)]  [bash: make]\n',
    )
  })

  test.runIf(process.platform !== 'win32')('lets bash complete a command’s flags', async () => {
    const { stdout: script } = await cli(ratedHome(), ['completions', 'bash'])
    const ask =
      'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _dsh__local__feedback "$1" "${@: -1}"; echo "${COMPREPLY[*]}"'
    const complete = async (...words) =>
      (await execa('bash', ['-s', '--', 'dsh-local-feedback', ...words], { input: `${script}\n${ask}` }))
        .stdout

    expect(await complete('list', '--men')).toBe('--mentions')
    expect(await complete('rate', 'up', '--corr')).toBe('--correction --correction-file')
  })

  test.each(['zsh', 'fish', 'powershell'])('writes completions for %s, with no home', async (shell) => {
    const result = await cli(ratedHome(), ['completions', shell], { env: { DSH_HOME: 'absent' } })

    expect(result).toMatchObject({ exitCode: 0, stderr: '', stdout: expect.stringContaining('mentions') })
  })
})

test('csv has the turn after the rating’s own columns, as text, and keeps a row whose log is gone', async () => {
  const [home, { log, answer }, other] = [ratedHome(), busyTurn(4), new AgentLog({ id: 'other' })]
  await home.rate(log, answer, 'negative')
  await home.rate(other, other.turn('=1+1', [], 'x'.repeat(40_000)), 'positive')
  const rows = async () => (await collectExport(home.ratings.export({ format: 'csv' }))).text.split('\r\n')

  const [heading, busy, formula] = await rows()
  expect(heading).toMatch(
    /,version,request,answer,actions,steps,inputTokens,outputTokens,seconds,rater,correction$/,
  )
  expect(busy).toContain(
    '"Fix it.\n\nUse digits.","Done.","read 2, edited src/a.rs, ran 1 (1 failed)","4","3000","21","2.5"',
  )
  expect(formula).toContain(`"'=1+1","${'x'.repeat(32_000)}…"`)

  home.lose(log)
  expect((await rows())[1]).toMatch(/^"1",.*[^,"]"(,""){9}$/)
})

test('a time can be named from now', async () => {
  const [home, HOUR] = [ratedHome(), 3_600_000]
  // A zone in which it is about noon, and whose clock never changes.
  const offset = new Date().getUTCHours() - 12
  const timeZone = `Etc/GMT${offset < 0 ? '' : '+'}${offset}`
  await home.seed([1, 20, 40, 24 * 10, 24 * 20].map((hours) => ({ createdAt: Date.now() - hours * HOUR })))
  const ids = async (filter) =>
    (await home.ratings.list({ filter: { ...filter, timeZone } })).ratings.map(({ id }) => id)

  expect(await ids({ since: 'today' })).toEqual([1])
  expect(await ids({ since: 'yesterday', until: 'yesterday' })).toEqual([2])
  expect(await ids({ since: '24h' })).toEqual([1, 2])
  expect(await ids({ since: '7d' })).toEqual([1, 2, 3])
  expect(await ids({ since: '2w', until: '7d' })).toEqual([4])
  for (const since of ['7', '7m', '-7d', '99999999999d'])
    await expect(ids({ since })).rejects.toThrow(/since.*7d/)
})
