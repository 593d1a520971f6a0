/** Trying a turn again with another model, through the hosts' own forks and agent loops. */
import { randomUUID } from 'node:crypto'
import { readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { runCommand } from '../../rig/seed.mjs'
import { parseLines } from '../support/cli.mjs'
import { addWorkspace, callHost, observeTurn } from '../../rig/conversation.mjs'
import { createSession, prompt, readLog, unwrap, WEB_GENERATIONS } from '../support/hosts.mjs'
import { actionsOf, appForSuite, button, failCalls, focusOf, openConversation } from './app.mjs'
import { chosenThumb, openRatings, seriousViolations, textOf } from './app.mjs'

const OTHER = { provider: 'deepseek-official', model: 'deepseek-v4-pro' }
const TITLE = 'Try again with another model'

const read = { name: 'read', input: { file_path: 'server.conf' } }
const glob = { name: 'glob', input: { pattern: '*.conf' } }
const edit = { name: 'edit', input: { file_path: 'server.conf', old_string: '8080', new_string: '9090' } }

describe.each(WEB_GENERATIONS)('trying again on dsh %s', (generation) => {
  const app = appForSuite(generation)
  let sessions = 0

  /** A session of real turns, listed in the sidebar. Each turn is a request and the model's replies. */
  async function conversation(turns, agentPreset = 'standard') {
    const { host } = app
    const sessionId = await createSession(host, { agentPreset, workspaceId: await addWorkspace(host) })
    const title = `Original ${++sessions}`
    await callHost(host, 'session', 'rename', { sessionId, title })
    const answers = []
    for (const [text, ...replies] of turns) answers.push(await prompt(host, sessionId, text, { replies }))
    return { sessionId, title, answers }
  }

  async function show(session, options) {
    const page = await app.open(options)
    await openConversation(page, session)
    return page
  }

  async function openTryAgain(page, turn) {
    await actionsOf(page, turn).hover()
    await button(actionsOf(page, turn), TITLE).click()
    const panel = page.getByRole('dialog', { name: TITLE })
    await panel.getByRole('combobox').waitFor()
    return panel
  }

  function sendAgain(panel, ...replies) {
    app.host.model.script(...replies)
    return observeTurn(app.host, undefined, () => button(panel, 'Send again').click())
  }

  async function openSides(page, turn) {
    await button(actionsOf(page, turn), 'Side by side').click()
    const sides = page.getByRole('dialog', { name: 'Side by side' })
    await sides.getByRole('group', { name: 'Which is good?' }).waitFor()
    return sides
  }

  /** The default model, and whether the user has one of their own. */
  const defaultModel = () =>
    app.host.run((ctx) => ({
      ...ctx.get('agentDefaultModel').currentSelection(),
      own: Object.keys(
        ctx
          .get('settings')
          .describe()
          .find(({ ns }) => ns === 'agent-default-model')?.user ?? {},
      ),
    }))

  async function requestsOf(sessionId) {
    const { events } = await readLog(app.host.home, sessionId)
    const typed = events.filter(({ type, data }) => type === 'user/message' && data.source.kind === 'user')
    return typed.map(({ data }) => data.content)
  }
  const texts = (...requests) => requests.map((text) => [{ type: 'text', text }])
  const lastModel = () => app.host.model.requests.findLast(({ kind }) => kind === 'turn').body.model

  test('a disliked answer loses to another model, in compare and dpo, with its log and the default unchanged', async () => {
    const { host } = app
    await writeFile(join(host.home.workspace, 'server.conf'), 'port = 8080\n')
    const request = 'Move the server to <b>9090</b>.\n\n  Keep this indent.'
    const original = await conversation([
      ['Hello.', { text: 'Hi.' }],
      [request, { toolCalls: [read] }, { toolCalls: [edit] }, { text: 'Moved, I think.' }],
      ['Thanks.', { text: 'Welcome.' }],
    ])
    const page = await show(original)
    await actionsOf(page, 2).hover()
    await button(actionsOf(page, 2), 'Bad response').click()
    const [log, defaults] = [await readLog(host.home, original.sessionId), await defaultModel()]

    const panel = await openTryAgain(page, 2)
    expect(await panel.innerText()).toContain('Tools will really run, and the workspace is not rolled back.')
    expect(await panel.getByRole('listitem').allInnerTexts()).toEqual(['server.conf'])
    expect(await seriousViolations(page)).toEqual([])
    await page.keyboard.press('Escape')
    await expect.poll(focusOf(page)).toBe(TITLE)

    const fork = await sendAgain(
      await openTryAgain(page, 2),
      { toolCalls: [glob] },
      { text: 'It is on 9090.' },
    )
    await page.getByText('It is on 9090.').waitFor()
    expect(lastModel()).toBe(OTHER.model)
    expect(await requestsOf(fork.sessionId)).toEqual(texts('Hello.', request))
    await page.getByRole('treeitem').getByText(`${original.title} · DeepSeek-V4-Pro`).waitFor()

    const sides = await openSides(page, 2)
    const [a, b] = ['A', 'B'].map((name) => sides.getByRole('region', { name: `Answer ${name}` }))
    expect(await a.innerText()).toMatch(
      /3 steps · .*tokens.* s\s+read 1, edited server\.conf[^]*Moved, I think\./,
    )
    expect(await b.innerText()).toMatch(/deepseek-v4-pro\s+2 steps[^]*<b>9090<\/b>[^]*It is on 9090\./)
    expect(await sides.innerText()).not.toContain('not given the same prompt')
    await button(sides, 'Only B is good').click()
    await sides.getByText('Both ratings are saved.').waitFor()
    expect(await seriousViolations(page)).toEqual([])
    await page.keyboard.press('Escape')
    await expect.poll(focusOf(page)).toBe('Side by side')

    const lines = async (...args) => parseLines((await runCommand(host, ...args)).stdout)
    expect(await lines('compare', '--json')).toMatchObject([
      { model: OTHER.model, other: defaults.model, wins: 1, losses: 0, ties: 0, tooFew: true },
    ])
    const [pair, ...others] = await lines('export', '--format', 'dpo')
    const calledIn = ([step]) => step.tool_calls[0].function.name
    expect([calledIn(pair.chosen), calledIn(pair.rejected), others]).toEqual(['glob', 'read', []])
    expect(pair.prompt.at(-1).content).toContain(request)
    const chart = (await openRatings(page)).getByRole('list', { name: 'Wins on the same prompt' })
    await expect
      .poll(textOf(chart))
      .toMatch(/deepseek-v4-pro against deepseek-.*\s+1 won · 0 lost · 0 tied\s+Too few to tell/)

    expect((await readFile(log.path)).equals(log.bytes)).toBe(true)
    expect(await defaultModel()).toEqual(defaults)
  })

  test('a first turn is tried in the same workspace with the same preset', async () => {
    const original = await conversation([['Name a colour.', { text: 'Red.' }]], 'minimal')
    const page = await show(original)
    const { sessionId } = await sendAgain(await openTryAgain(page, 1), { text: 'Ultramarine.' })
    await page.getByText('Ultramarine.').waitFor()
    expect(lastModel()).toBe(OTHER.model)
    expect(await requestsOf(sessionId)).toEqual(texts('Name a colour.'))
    const { header } = await readLog(app.host.home, sessionId)
    expect(header).toMatchObject({ cwd: app.host.home.workspace, agentPreset: 'minimal' })

    // Neither answer is rated, and the link between them outlasts a reload.
    await page.reload()
    await openConversation(page, { title: new RegExp(`^${original.title}$`) })
    const sides = await openSides(page, 1)
    expect(await sides.innerText()).toMatch(/Red\.[^]*Ultramarine\./)
    expect(await sides.innerText()).not.toContain('not given the same prompt')
  })

  test('answers to one prompt are found in any browser, and a rating is flipped only when that is confirmed', async () => {
    const { host } = app
    const [one, two] = [await conversation([['Pick a tree.']]), await conversation([['Pick a tree.']])]
    const stored = async ({ sessionId }) => unwrap(await host.feedback.list({ sessionId })).items[0]
    async function rate(session, opinion) {
      const { sessionId, messageId } = session.answers[0]
      const ifVersion = (await stored(session))?.version ?? null
      unwrap(await host.feedback.put({ sessionId, messageId, ifVersion, ...opinion }))
    }
    const ratings = async () => [(await stored(one))?.rating, (await stored(two))?.rating]
    await rate(one, { rating: 'positive', note: 'Kept' })

    const page = await show(two)
    await button(await openTryAgain(page, 1), 'Side by side with other answers to this prompt (1)').click()
    const sides = page.getByRole('dialog', { name: 'Side by side' })
    await expect.poll(() => chosenThumb(sides.getByRole('region', { name: 'Answer A' }))).toBe('positive')
    await rate(two, { rating: 'negative' })
    await button(sides, 'Only B is good').click()
    await expect
      .poll(textOf(sides.getByRole('alert')))
      .toBe('You rated A good, and this makes it bad. You rated B bad, and this makes it good.')
    await page.keyboard.press('Escape')
    await expect.poll(focusOf(page)).toBe('Only B is good')
    expect(await ratings()).toEqual(['positive', 'negative'])

    const mend = await failCalls(page, 'localFeedback/rate')
    for (const fails of [true, false]) {
      await button(sides, 'Neither is good').click()
      await button(sides, 'Change my rating').click()
      await sides.getByText(fails ? 'Not saved: dsh is not answering.' : 'Both ratings are saved.').waitFor()
      expect(await ratings()).toEqual([fails ? 'positive' : 'negative', 'negative'])
      await mend()
    }
    expect((await stored(one)).note).toBe('Kept')
  })

  test('a try after a restart and a new rule is shown beside the first, with a word that they do not pair', async () => {
    const { host } = app
    const original = await conversation([['Name a bird.', { text: 'A sparrow.' }]])
    const rules = join(host.home.workspace, 'AGENTS.local.md')
    await writeFile(rules, 'Name rare things.\n')
    onTestFinished(() => rm(rules))
    await host.restart()

    const page = await show(original)
    await sendAgain(await openTryAgain(page, 1), { text: 'A kakapo.' })
    await page.getByText('A kakapo.').waitFor()
    const sides = await openSides(page, 1)
    expect(await sides.innerText()).toMatch(/A sparrow\.[^]*A kakapo\.[^]*not given the same prompt/)
  })

  test('a request that was queued is sent once, and those queued behind it not at all', async () => {
    const { host } = app
    const original = await conversation([])
    const { sessionId } = original
    const { promise: held, resolve: release } = Promise.withResolvers()
    host.model.script(held, { text: 'Two.' }, { text: 'Three.' })
    for (const content of texts('First.', 'Second.', 'Third.')) {
      await callHost(host, 'session', 'prompt', {
        sessionId,
        requestId: randomUUID(),
        mode: 'queue',
        content,
      })
    }
    release({ text: 'One.' })
    const page = await show(original)
    await actionsOf(page, 3).waitFor()

    const fork = await sendAgain(await openTryAgain(page, 2), { text: 'Another two.' })
    await prompt(host, fork.sessionId, 'Last.')
    expect(await requestsOf(fork.sessionId)).toEqual(texts('First.', 'Second.', 'Last.'))
  })

  // oxlint-disable-next-line vitest/no-conditional-tests -- None of dsh 0.1's own models takes images.
  if (generation === '0.2') {
    test('an image is sent again, and a model that takes none is refused', async () => {
      const { host } = app
      const original = await conversation([])
      const { sessionId } = original
      const page = await app.open()
      const data = (await page.screenshot({ clip: { x: 0, y: 0, width: 8, height: 8 } })).toString('base64')
      const content = [
        ...texts('What is this?')[0],
        { type: 'image', mediaType: 'image/png', name: 'a.png', data },
      ]
      await observeTurn(host, sessionId, () =>
        callHost(host, 'session', 'prompt', { sessionId, requestId: randomUUID(), mode: 'queue', content }),
      )
      await openConversation(page, original)
      const panel = await openTryAgain(page, 1)
      await button(panel, 'Send again').click()
      await expect.poll(textOf(panel.getByRole('alert'))).toContain('dsh refused this model for this request')

      await panel.getByRole('combobox').selectOption({ label: 'DeepSeek-V4.1-Flash (gave this answer)' })
      const fork = await sendAgain(panel, { text: 'A square.' })
      expect(await requestsOf(fork.sessionId)).toEqual(await requestsOf(sessionId))
      const { messageId } = fork
      const same = await host.remote
        .namespace('localFeedback')
        .alternatives({ sessionId: fork.sessionId, messageId })
      expect(same.answers).toMatchObject([{ sessionId }])
    })
  }

  test('a failure at any step says so, leaves the default model alone, and leaves one fork at most', async () => {
    const { host } = app
    const original = await conversation([['One.'], ['Two.']])
    const page = await show(original)
    const defaults = await defaultModel()
    const panel = await openTryAgain(page, 2)
    const separator = generation === '0.1' ? '.' : '/'

    async function expectFailure(words) {
      await button(panel, 'Send again').click()
      await expect.poll(textOf(panel.getByRole('alert'))).toContain(words)
      await expect.poll(defaultModel).toEqual(defaults)
    }
    let mend = await failCalls(page, `session${separator}fork`)
    await expectFailure('Nothing was sent. dsh is not answering.')
    await mend()

    // The host has changed models, and the page never hears of it.
    await page.route('**/selectModel', (route) => route.fetch().then(() => route.abort()), { times: 1 })
    await expectFailure('Nothing was sent.')

    mend = await failCalls(page, `session${separator}prompt`)
    await expectFailure('Look in the new session before you send it again.')
    await mend()

    const fork = await sendAgain(panel, { text: 'At last.' })
    await page.getByText('At last.').waitFor()
    const forks = await host.run(
      (ctx, id) =>
        ctx.sessions.list().flatMap(({ header }) => (header.parentSession === id ? header.id : [])),
      original.sessionId,
    )
    expect(forks).toEqual([fork.sessionId])
    expect(await requestsOf(fork.sessionId)).toEqual(texts('One.', 'Two.'))
  })

  test('a default that the user chose outlasts choices made at once, and those that are refused', async () => {
    const { host } = app
    const remote = host.remote.namespace('localFeedback')
    const { provider, model } = await defaultModel()
    const sessionId = await createSession(host)
    await host.run((ctx, own) => ctx.get('agentDefaultModel').saveSelection(own), {
      provider,
      model,
      reasoningEffort: 'low',
    })
    const defaults = await defaultModel()

    const replies = await Promise.all(
      [{}, {}, { provider: 'absent' }, { sessionId: 'absent' }].map((fields) =>
        remote.selectModel({ sessionId, ...OTHER, ...fields }),
      ),
    )
    const codes = replies.map(({ error }) => error?.code)
    expect(codes).toEqual([undefined, undefined, 'model-unavailable', 'session-not-found'])
    await expect(remote.selectModel({ sessionId, provider })).rejects.toThrow('model: expected a string')
    expect(await defaultModel()).toEqual({ ...defaults, reasoningEffort: 'low' })
  })
})
