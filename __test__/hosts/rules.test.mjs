import { mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cli } from '../support/cli.mjs'
import { addWorkspace, createSession, GENERATIONS, hostForTest, prompt, unwrap } from '../support/hosts.mjs'

const NOTE = 'a private remark'
const RULES = {
  local: 'Answer in one line.',
  second: 'Use no emoji.',
  shared: 'Run the tests first.',
  home: 'Never push.',
}

test.each(GENERATIONS)(
  'on dsh %s, a rule reaches the model until it is removed, and no note does',
  async (generation) => {
    const host = await hostForTest(generation)
    const { workspace, scratch } = host.home
    const workspaceId = await addWorkspace(host)
    const remote = (method, request) => host.remote.call(`localFeedback/${method}`, request)
    const rule = (...args) => cli(host.home, ['rule', ...args], { cwd: workspace, reject: true })

    const newSession = () => createSession(host, { workspaceId, agentPreset: 'standard' })

    /** Runs and rates a turn, and gives what the model was told of. */
    async function turn(sessionId, rating, note) {
      const { messageId } = await prompt(host, sessionId, 'Hello')
      unwrap(await host.feedback.put({ sessionId, messageId, rating, note, ifVersion: null }))
      const { text } = host.model.requests.findLast(({ kind }) => kind === 'turn')
      return [NOTE, ...Object.values(RULES)].filter((words) => text.includes(words))
    }

    const underWay = await newSession()
    expect(await turn(underWay, 'negative', `${NOTE} #verbose`)).toEqual([])
    await rule('add', RULES.local, '--tag', 'verbose')
    expect(await turn(underWay, 'positive')).toEqual([RULES.local])
    await rule('add', RULES.second, '--tag', 'verbose')
    for (const file of ['shared', 'home'])
      unwrap(await remote('addRule', { workspace, file, text: RULES[file] }))
    expect(await turn(underWay, 'positive')).toEqual(Object.values(RULES))
    expect(unwrap(await remote('listRules', { workspace })).rules[0].effect).toMatchObject({
      before: { complaints: 1, rated: 1 },
      since: { complaints: 0, rated: 2 },
    })

    await rule('remove', '--tag', 'verbose')
    unwrap(await remote('removeRule', { workspace, number: 2 }))
    await rule('remove', '1')
    expect(await turn(await newSession(), 'positive')).toEqual([])

    // The Remote takes no other folder, and no other file.
    const [beside, below] = [join(scratch, 'beside'), join(workspace, 'below')]
    for (const folder of [beside, below]) mkdirSync(folder)
    expect(await remote('workspaces', {})).toEqual({ paths: [workspace] })
    const requests = { listRules: {}, addRule: { text: 'No.' }, removeRule: { number: 1 } }
    for (const [method, request] of Object.entries(requests)) {
      for (const other of [beside, below, `${workspace}/../beside`, '.']) {
        expect((await remote(method, { ...request, workspace: other })).error).toEqual({
          code: 'workspace-unknown',
        })
      }
    }
    const add = (request) => remote('addRule', { text: 'No.', ...request })
    await expect(add({ workspace, file: '../beside/AGENTS.md' })).rejects.toThrow('file: unknown variant')
    await expect(add({ workspace: beside, origin: { user: {} } })).rejects.toThrow('unknown field')
    await expect(add({})).rejects.toThrow('workspace: needed')
    expect([beside, below, workspace].map((folder) => readdirSync(folder))).toEqual([[], [], ['below']])
  },
)
