import { describe, expect, test } from 'vitest'
import {
  browserForTest,
  createSession,
  WEB_GENERATIONS,
  hostForTest,
  isLive,
  openApp,
  prompt,
  readLog,
  sendPrompt,
  unwrap,
} from '../support/hosts.mjs'

const NOTE = 'Short and right. 很好'

const button = (page, name) => page.getByRole('button', { name, exact: true })

const likeWithNote = {
  async 0.1(page) {
    await button(page, 'Good response').click()
    await button(page, 'Add a note').click()
    await page.getByRole('textbox', { name: 'Feedback note' }).fill(NOTE)
    await button(page, 'Save').click()
  },
  async 0.2(page) {
    await button(page, 'Good response').click()
    await page.getByRole('textbox', { name: 'Feedback details' }).fill(NOTE)
    await button(page, 'Submit').click()
  },
}

describe.each(WEB_GENERATIONS)('dsh %s', (generation) => {
  test('a rating made with the stock thumbs is ours, shows after a restart, and can be removed', async () => {
    const host = await hostForTest(generation, { config: { controls: false } })
    const { page, outsideRequests } = await openApp(await browserForTest(), host)
    const { sessionId, messageId } = await sendPrompt(page, host, 'What is 6 times 7?', { text: 'It is 42.' })
    const ratings = async () => unwrap(await host.feedback.list({ sessionId })).items

    await likeWithNote[generation](page)
    await expect.poll(ratings).toMatchObject([{ messageId, rating: 'positive', note: NOTE }])
    const stored = await ratings()
    expect((await host.remote.call('localFeedback/list', {})).ratings).toMatchObject([
      { sessionId, messageId },
    ])

    await page.goto('about:blank')
    await host.restart()
    await page.goto(host.url)
    // The stock controls ask for ratings only once the pointer reaches them.
    await button(page, 'Bad response').hover()
    await expect.poll(() => button(page, 'Remove rating').getAttribute('aria-pressed')).toBe('true')
    expect(await ratings()).toEqual(stored)

    await button(page, 'Remove rating').click()
    await expect.poll(ratings).toEqual([])
    expect(outsideRequests).toEqual([])
  })

  test.each([true, false])('no feedback call resumes the agent (directRead: %s)', async (directRead) => {
    const host = await hostForTest(generation, { config: { directRead } })
    const sessionId = await createSession(host)
    const { messageId } = await prompt(host, sessionId, 'Hello')
    await host.restart()
    await host.run((ctx, _, { state }) => {
      state.started = []
      for (const event of ['session/created', 'agent/created'])
        ctx.on(event, () => void state.started.push(event))
    })
    const started = () => host.run((_ctx, _, { state }) => state.started)
    const modelRequests = host.model.requests.length
    const log = await readLog(host.home, sessionId)

    const { version } = unwrap(
      await host.feedback.put({ sessionId, messageId, rating: 'negative', ifVersion: null }),
    )
    expect(unwrap(await host.feedback.list({ sessionId })).items).toHaveLength(1)
    unwrap(await host.feedback.delete({ sessionId, messageId, ifVersion: version }))

    expect(await started()).toEqual([])
    expect(await isLive(host, sessionId)).toBe(false)
    expect(host.model.requests).toHaveLength(modelRequests)
    expect((await readLog(host.home, sessionId)).text).toBe(log.text)

    // A prompt does resume it, which shows that the listeners would have noticed.
    await prompt(host, sessionId, 'Hello again')
    expect(await started()).toEqual(['session/created', 'agent/created'])
  })
})
