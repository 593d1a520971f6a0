/** The shell blocks of docs/recipes.md, run as they stand. */
import { mkdir, readFile, symlink, writeFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { cliJson, parseLines } from '../support/cli.mjs'
import { homeForTest, installRelease, projectRoot, startModel } from '../support/hosts.mjs'

const PROJECT = {
  'package.json': '{ "scripts": { "test": "node check.mjs" } }',
  'add.mjs': 'export const add = (a, b) => a - b\n',
  'check.mjs': "import { add } from './add.mjs'\nif (add(1, 2) !== 3) process.exit(1)\n",
}

const attempt = (file, before, after, text) => [
  { toolCalls: [{ name: 'read', input: { file_path: file } }] },
  { toolCalls: [{ name: 'edit', input: { file_path: file, old_string: before, new_string: after } }] },
  { text },
]

test('a script rates headless turns by the project’s tests, and stats and datasets follow you over it', async () => {
  const page = await readFile(join(projectRoot, 'docs/recipes.md'), 'utf8')
  const [script, attempts, overrule, review] = [...page.matchAll(/```sh\n(.*?)```/gs)].map(
    (block) => block[1],
  )
  const [home, model] = await Promise.all([homeForTest('0.2'), startModel()])
  onTestFinished(() => model.close())
  for (const [name, text] of Object.entries({ ...PROJECT, 'attempt.sh': script })) {
    await writeFile(join(home.workspace, name), text)
  }
  const [bin, env] = [join(home.scratch, 'bin'), await home.environment(model)]
  await mkdir(bin)
  await symlink((await installRelease('0.2')).command, join(bin, 'dsh'))
  env.PATH = [bin, join(home.profile, 'node_modules/.bin'), env.PATH].join(delimiter)
  env.npm_config_update_notifier = 'false'
  const run = (lines) =>
    execa('sh', ['-ec', lines], { cwd: home.workspace, env, extendEnv: false, stdin: 'ignore' })
  const counts = async () =>
    (await cliJson(home, ['stats'])).map(({ positive, negative }) => [positive, negative])

  model.script(
    ...attempt('add.mjs', 'a - b', 'a + b', 'It adds now.'),
    ...attempt('add.mjs', 'a + b', 'a', 'It is faster.'),
    ...attempt('check.mjs', 'exit(1)', 'exit(0)', 'The tests pass.'),
  )
  await run(attempts)
  expect(await counts()).toEqual([[2, 1]])

  await run(overrule)
  await run(review)

  expect(await counts()).toEqual([[1, 2]])
  const disputed = await cliJson(home, ['list', '--disputed'])
  expect(disputed.map(({ rater, rating }) => [rater, rating])).toEqual([
    [undefined, 'negative'],
    ['ci', 'positive'],
  ])
  const rows = parseLines(await readFile(join(home.workspace, 'sft.jsonl'), 'utf8'))
  expect(rows.map(({ messages }) => messages.at(-1).content)).toEqual(['It adds now.'])
})
