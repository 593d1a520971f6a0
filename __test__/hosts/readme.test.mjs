import { readFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { holdSampleConversation } from '../../scripts/sample-conversation.mjs'
import { addSampleRatings } from '../../scripts/sample-ratings.mjs'
import { hostForTest, projectRoot } from '../support/hosts.mjs'

async function commandsIn(readme) {
  return (await readFile(join(projectRoot, readme), 'utf8')).match(/^dsh-local-feedback .*$/gm)
}

/** What each command must find among the samples, in the README's order. */
const FINDINGS = [
  /How do I see what the revert changed/,
  /How do I see what the revert changed/,
  /Rounds to whole dollars/,
  /\+ +cp "\$file"/,
  /untested/,
  /\+- Run the tests/,
  /Fix the cause[^]*Run the tests/,
  /sample-large +sample-small/,
  /Wrote [1-9]/,
  /Wrote [1-9]/,
]

test('the README’s commands rate, find, fix, compare and train on the samples of `npm start`', async () => {
  const host = await hostForTest('0.1')
  await addSampleRatings(host)
  await holdSampleConversation(host)
  const env = await host.home.environment(host.model)
  env.PATH = [join(host.home.profile, 'node_modules/.bin'), env.PATH].join(delimiter)

  const printed = []
  for (const command of await commandsIn('README.md')) {
    const options = { cwd: host.home.workspace, env, extendEnv: false, all: true, stdin: 'ignore' }
    printed.push((await execa('sh', ['-c', command], options)).all)
  }

  expect(printed).toEqual(FINDINGS.map((finding) => expect.stringMatching(finding)))
})

test('the Chinese README has the same commands', async () => {
  const withoutProse = (commands) => commands.map((line) => line.replaceAll(/".*"| +#.*/g, ''))

  expect(withoutProse(await commandsIn('README.zh.md'))).toEqual(withoutProse(await commandsIn('README.md')))
})
