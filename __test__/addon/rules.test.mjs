import * as fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { unwrap } from '../../rig/remote.mjs'
import { AgentLog } from '../support/agent-log.mjs'
import { cli, cliJson } from '../support/cli.mjs'
import { ratedHome } from '../support/rated-home.mjs'

const [OPEN, CLOSE] = ['<!-- dsh-local-feedback:rules -->', '<!-- /dsh-local-feedback:rules -->']
const read = (path) => fs.readFileSync(path, 'utf8')

function project() {
  const home = ratedHome()
  const workspace = join(home.scratch, 'project')
  fs.mkdirSync(workspace)
  return {
    home,
    workspace,
    local: join(workspace, 'AGENTS.local.md'),
    shared: join(workspace, 'AGENTS.md'),
    rule: (...args) => cli(home, ['rule', ...args], { cwd: workspace }),
    list: async () => unwrap(await home.ratings.listRules({ workspace })),
    add: (request) => home.ratings.addRule({ workspace, text: 'Be brief.', ...request }),
    remove: (request) => home.ratings.removeRule({ workspace, ...request }),
  }
}

test('the commands write at once, print the change, and number the rules of all three files', async () => {
  const { home, workspace, local, shared, rule } = project()
  expect((await rule('add', 'Be brief.', '--dry-run')).stdout).toContain('+- Be brief.')
  expect(fs.readdirSync(workspace)).toEqual([])

  await rule('add', 'Everywhere.', '--file', 'home', '--tag', 'verbose')
  await rule('add', 'For the team.', '--file', 'shared')
  const added = await rule('add', 'Be brief.', '--tag', '#Verbose')
  expect(added.stdout).toBe(`${local}\n@@ -0,0 +1,3 @@\n${read(local).replaceAll(/^(?=.)/gm, '+')}`)
  expect(added.stderr).toContain('to the model with every request')
  expect((await rule('add', 'Be brief.', '--tag', 'verbose')).stderr).toContain('has that rule already')
  expect(await cliJson(home, ['rule', 'list', '--workspace', 'project'])).toMatchObject([
    { number: 1, path: local, text: 'Be brief.', tag: 'verbose' },
    { number: 2, path: shared, text: 'For the team.' },
    { number: 3, path: join(home.path, 'AGENTS.md'), text: 'Everywhere.' },
  ])

  expect((await rule('remove', '2', '--file', 'local')).exitCode).toBe(4)
  expect((await rule('remove', '2')).stdout).toContain('-- For the team.')
  expect((await rule('remove', '--tag', 'verbose')).stderr).toContain('Removed 2 rules')
  expect(fs.readdirSync(workspace)).toEqual([])
  expect((await rule('remove', '1')).exitCode).toBe(4)
  expect((await rule('add', ' \n')).exitCode).toBe(2)
  expect((await rule('list', '--workspace', 'mistyped')).stderr).toContain('there is no folder mistyped')
})

describe('the file is the user’s', () => {
  test('it keeps its BOM, line endings, mode and link', async () => {
    const { workspace, shared, add, remove } = project()
    const [target, own] = [join(workspace, 'CLAUDE.md'), '\uFEFF# Ours\r\nNo last line break']
    fs.writeFileSync(target, own, { mode: 0o640 })
    fs.symlinkSync('CLAUDE.md', shared)

    unwrap(await add({ file: 'shared' }))
    expect(read(target)).toMatch(/^\uFEFF# Ours\r\nNo last line break\r\n(.+\r\n){3}$/)
    unwrap(await remove({ number: 1 }))
    expect([read(target), fs.statSync(target).mode & 0o777]).toEqual([own, 0o640])
    expect(fs.readlinkSync(shared)).toBe('CLAUDE.md')
  })

  test('rules written or rewrapped by hand are listed, and stay as they are', async () => {
    const { local, list, remove } = project()
    const kept = [
      '',
      '* Wrapped by',
      '  a formatter. <!-- #Long 2027-01-31T09:30:00Z -->',
      'No bullet <!-- why -->',
    ]
    const file = (...lines) => ['Above', OPEN, ...lines, CLOSE, 'Below'].join('\n')
    fs.writeFileSync(local, file('1. First', ...kept))

    expect((await list()).rules).toMatchObject([
      { text: 'First' },
      { text: 'Wrapped by a formatter.', tag: 'long', addedAt: Date.parse('2027-01-31T09:30:00Z') },
      { text: 'No bullet <!-- why -->' },
    ])
    unwrap(await remove({ number: 1 }))
    expect(read(local)).toBe(file(...kept))
  })

  test('a confirmation writes exactly what was shown, unless the file was edited meanwhile', async () => {
    const { local, list, add, remove } = project()
    const stale = unwrap(await add({ dryRun: true }))
    fs.writeFileSync(local, 'Mine\n')
    expect(await add({ ifVersion: stale.version })).toEqual({ ok: false, error: { code: 'file-changed' } })

    const shown = unwrap(await add({ dryRun: true }))
    const { addedAt } = shown.changes[0].rules[0]
    expect(unwrap(await add({ ifVersion: shown.version, addedAt }))).toEqual(shown)

    const { version } = await list()
    fs.writeFileSync(local, read(local).replace('- Be', '- Now first.\n- Be'))
    expect((await remove({ number: 1, ifVersion: version })).error).toEqual({ code: 'file-changed' })
    expect((await list()).rules).toHaveLength(2)
  })

  test('rules added at once, from several processes, are all kept', async () => {
    const { rule, list, add } = project()
    const texts = ['a', 'b', 'c', 'd']
    await Promise.all(texts.flatMap((text) => [rule('add', text), add({ text: `${text}!` })]))
    expect((await list()).rules).toHaveLength(8)
  })

  test.each([
    [`${OPEN}\n- A\n`, 'line 1 opens it, but no'],
    [`- A\n${CLOSE}\n`, 'line 2 closes it'],
    [`${OPEN}\n${CLOSE}\n${OPEN}\n${CLOSE}\n`, 'line 3 opens it a second time'],
    [`${OPEN}\n<<<<<<< HEAD\n- A\n${CLOSE}\n`, 'merge conflict'],
    [Buffer.from('\uFEFFMine', 'utf16le'), 'UTF-16'],
    ['x'.repeat(2 ** 20 + 1), 'over 1 MiB'],
  ])('a damaged or unusable one is an error that changes nothing (%#)', async (content, words) => {
    const { local, add, remove } = project()
    fs.writeFileSync(local, content)
    const fault = { code: 'instruction-file', message: expect.stringContaining(words) }
    await expect(add()).rejects.toMatchObject(fault)
    await expect(remove({ number: 1 })).rejects.toMatchObject(fault)
    expect(fs.readFileSync(local).equals(Buffer.from(content))).toBe(true)
  })

  test('a workspace’s link leads only to an instruction file inside it, and the home’s anywhere', async () => {
    const { home, workspace, local, list, add } = project()
    const targets = [join(home.scratch, 'AGENTS.md'), join(workspace, 'build.sh')]
    for (const target of targets) fs.writeFileSync(target, 'Mine\n')
    for (const target of [...targets, join(workspace, 'CLAUDE.md')]) {
      fs.rmSync(local, { force: true })
      fs.symlinkSync(target, local)
      await expect(add()).rejects.toThrow('it is a link')
    }
    expect(targets.map(read)).toEqual(['Mine\n', 'Mine\n'])

    fs.symlinkSync(targets[0], join(home.path, 'AGENTS.md'))
    unwrap(await add({ file: 'home' }))
    expect(await list()).toMatchObject({
      rules: [{ path: targets[0] }],
      problems: [expect.stringContaining(local)],
    })
  })
})

test('did it work? goes by the time of the turn, within the rule’s workspace', async () => {
  const { home, workspace, rule, list, add } = project()
  const [here, elsewhere] = [workspace, '/elsewhere'].map((cwd, id) => new AgentLog({ id: `s${id}`, cwd }))
  const addedAt = Date.parse('2026-06-01T12:00:00Z')
  // Every rating is given now, long after the rule.
  async function turn(log, offset, rating, note) {
    const first = log.events.length
    const answer = log.turn(`Turn ${first} of ${log.id}`, [], 'Answer')
    for (const [index, event] of log.events.slice(first).entries()) event.time = addedAt + offset + index
    await home.rate(log, answer, rating, note && { note })
    return { sessionId: log.id, messageId: answer }
  }
  await turn(here, -5000, 'negative', '#verbose #untested')
  await turn(here, -1, 'negative', '#verbose #rare')
  await turn(here, 1000, 'positive', 'no longer #verbose')
  await turn(here, 2000, 'negative', '#untested')
  const liked = await turn(here, 3000, 'positive')
  // The owner's verdict overrules another rater's complaint.
  unwrap(await home.ratings.rate({ ...liked, rater: 'ci', rating: 'negative', note: '#verbose' }))
  await turn(elsewhere, 1000, 'negative', '#verbose')
  await home.seed([{ sessionId: 'without-a-log', workspace }])
  for (const file of ['local', 'home']) unwrap(await add({ file, tag: 'verbose', addedAt }))

  const { rules, recurring } = await list()
  expect(rules.map(({ effect }) => effect)).toEqual([
    { before: { complaints: 2, rated: 2 }, since: { complaints: 0, rated: 3 }, undated: 1 },
    { before: { complaints: 2, rated: 2 }, since: { complaints: 1, rated: 4 }, undated: 1 },
  ])
  expect(recurring).toEqual([{ tag: 'untested', complaints: 2 }])
  expect(await rule('list')).toMatchObject({
    stdout: expect.stringMatching(/1 +local +#verbose +2026-06-0\d +2 of 2 +0 of 3 +Be brief/),
    stderr: expect.stringContaining('no rule: #untested (2)'),
  })
})
