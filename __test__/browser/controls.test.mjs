import { describe, expect, test } from 'vitest'
import { runCommand } from '../../rig/seed.mjs'
import { WEB_GENERATIONS, openTab, sendPrompt, unwrap } from '../support/hosts.mjs'
import {
  actionsOf,
  appForSuite,
  button,
  chosenThumb,
  focusOf,
  holdCalls,
  noteField,
  openConversation,
  openRatings,
  recordCalls,
  regainFocus,
  seriousViolations,
  textOf,
  typeNote,
} from './app.mjs'

describe.each(WEB_GENERATIONS)('the controls under an answer on dsh %s', (generation) => {
  const app = appForSuite(generation)

  test('one click rates; the note and category survive a flip, a removal that is undone, and a reload', async () => {
    const page = await app.open()
    const { sessionId } = await sendPrompt(page, app.host, 'Hello', { text: 'A real answer' })
    const stored = () => expect.poll(async () => unwrap(await app.host.feedback.list({ sessionId })).items)
    const actions = actionsOf(page)
    const details = { note: 'Too vague 太笼统', category: 'task-result' }

    await button(actions, 'Good response').click()
    await stored().toMatchObject([{ rating: 'positive' }])

    await typeNote(actions, details.note)
    await expect.poll(textOf(actions)).toContain('Ratings stay on this machine.')
    await button(actions, 'Task result').click()
    await button(actions, 'Save').click()
    await stored().toMatchObject([{ rating: 'positive', ...details }])

    await button(actions, 'Bad response').click()
    await stored().toMatchObject([{ rating: 'negative', ...details }])

    await button(actions, 'Remove rating').click()
    await stored().toEqual([])
    await button(actions, 'Undo').click()
    await stored().toMatchObject([{ rating: 'negative', ...details }])

    await page.mouse.move(0, 0)
    await page.reload()
    await expect.poll(() => chosenThumb(actions)).toBe('negative')
    await expect.poll(textOf(actions)).toMatch(/Task result\s+Too vague 太笼统/)
  })

  test('one read shows every rating of a conversation, without a hover', async () => {
    const conversation = await app.conversation(6)
    await conversation.rate(2, { rating: 'negative' })
    await conversation.rate(6, { rating: 'positive' })
    const page = await app.open()
    const calls = recordCalls(page)
    await openConversation(page, conversation)

    await expect.poll(() => chosenThumb(actionsOf(page, 6))).toBe('positive')
    const earlier = button(actionsOf(page, 2), 'Remove rating')
    await expect
      .poll(() => earlier.evaluate((thumb) => thumb.checkVisibility({ opacityProperty: true })))
      .toBe(true)
    expect(calls).toEqual(['messageFeedback/list', 'localFeedback/list'])
  })

  test('the keyboard alone rates, writes a note, removes and undoes, and the focus is never lost', async () => {
    const { page, actions, stored } = await app.openRated({ rating: 'positive' })
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key)
    }
    await button(actions, 'Remove rating').focus()
    await press('Tab', 'Space', 'Tab', 'Enter')
    await noteField(actions).and(page.locator(':focus')).waitFor()
    await page.keyboard.type('By keyboard')
    await press('Escape')
    await expect.poll(focusOf(page)).toMatch(/Unsaved note.*By keyboard/)

    await press('Enter')
    await noteField(actions).and(page.locator(':focus')).waitFor()
    await press('Control+Enter')
    await expect.poll(stored).toMatchObject([{ rating: 'negative', note: 'By keyboard' }])
    await expect.poll(focusOf(page)).toBe('Edit note:By keyboard')

    await press('Shift+Tab', 'Space')
    await button(actions, 'Undo').waitFor()
    expect(await focusOf(page)()).toBe('Bad response')
    await press('Tab', 'Enter')
    await expect.poll(stored).toMatchObject([{ rating: 'negative', note: 'By keyboard' }])
    expect(await focusOf(page)()).toBe('Remove rating')
  })

  test('a second tab follows without being touched', async () => {
    const { page, actions, title } = await app.openRated({ rating: 'positive' })
    const second = await openTab(page.context(), app.host)
    await openConversation(second, { title })
    await expect.poll(() => chosenThumb(second)).toBe('positive')

    await button(actions, 'Bad response').click()
    await expect.poll(() => chosenThumb(second)).toBe('negative')
  })

  test(`a change from the command line shows ${generation === '0.1' ? 'on focus' : 'by itself'}`, async () => {
    const { page, actions, sessionId } = await app.openRated({ rating: 'positive' })
    const { id } = JSON.parse((await runCommand(app.host, 'list', '--json', '--session', sessionId)).stdout)

    await runCommand(app.host, 'delete', String(id))
    if (generation === '0.1') await regainFocus(page)
    await expect.poll(() => chosenThumb(actions)).toBeUndefined()
  })

  test('a conflict shows the other note, keeps the draft, and lets it be saved', async () => {
    const { page, actions, rate, stored } = await app.openRated({ rating: 'positive' })
    // No list gets through, so the other note can have come only by way of the refusal.
    const lists = await holdCalls(page, 'messageFeedback/list')
    const put = await holdCalls(page, 'localFeedback/rate')
    await typeNote(actions, 'Mine')
    await button(actions, 'Save').click()
    await put.arrived
    await rate(1, { rating: 'negative', note: 'Theirs' })
    put.release()

    await expect.poll(textOf(actions.getByRole('alert'))).toMatch(/changed elsewhere.*Bad · Theirs/s)
    expect(await noteField(actions).inputValue()).toBe('Mine')
    lists.release()
    await button(actions, 'Save mine').click()
    await expect.poll(stored).toMatchObject([{ rating: 'negative', note: 'Mine' }])
  })

  test('a note is counted in bytes as it is typed, and saves at the limit but not over it', async () => {
    const { actions, stored } = await app.openRated({ rating: 'positive' })
    const atLimit = `${'好'.repeat(2730)}ab`
    await typeNote(actions, `${atLimit}c`)
    await expect.poll(textOf(actions)).toContain('8,193 / 8,192 bytes')
    await expect.poll(textOf(actions.getByRole('alert'))).toContain('over the limit')
    expect(await button(actions, 'Save').isDisabled()).toBe(true)

    await noteField(actions).press('Backspace')
    await button(actions, 'Save').click()
    await expect.poll(stored).toMatchObject([{ note: atLimit }])
  })

  test.each(['light', 'dark'])('axe finds nothing serious in the %s theme', async (colorScheme) => {
    const opinion = { rating: 'negative', note: 'Wrong', category: 'other' }
    const { page, actions } = await app.openRated(opinion, { colorScheme })
    await typeNote(actions, 'x'.repeat(9000))
    expect(await seriousViolations(page)).toEqual([])

    await page.keyboard.press('Escape')
    expect(await seriousViolations(page)).toEqual([])

    await button(actions, 'Remove rating').click()
    await button(actions, 'Undo').waitFor()
    expect(await seriousViolations(page)).toEqual([])
  })

  test('a bundle that fails as it loads leaves the app running, with the stock thumbs', async () => {
    const conversation = await app.conversation()
    const page = await app.open()
    await page.route(/client\.js/, async (route) => {
      const response = await route.fetch()
      const ours = /(id:"dsh-local-feedback",factory\(require\)\{)/
      const body = (await response.text()).replace(ours, '$1require=()=>{throw new Error("No such module")};')
      await route.fulfill({ response, body })
    })
    const complaint = page.waitForEvent('console', (message) => message.text().includes('could not start'))
    await page.reload()
    await complaint

    await openConversation(page, conversation)
    await button(page, 'Good response').waitFor()
    expect(await page.locator('.lf').count()).toBe(0)
  })

  test('a control that fails as it renders gives way to the stock thumbs', async () => {
    const conversation = await app.conversation()
    await conversation.rate(1, { rating: 'positive' })
    const page = await app.open()
    await openConversation(page, conversation)
    await page.evaluate(() => {
      TextEncoder.prototype.encode = new Proxy(TextEncoder.prototype.encode, {
        apply: (encode, encoder, [text]) => (text === 'Break' ? undefined : encode.call(encoder, text)),
      })
    })
    await typeNote(actionsOf(page), 'Break')

    await expect.poll(() => page.locator('.lf-controls').count()).toBe(0)
    await expect.poll(() => button(page, 'Bad response').isVisible()).toBe(true)
  })

  test('a save while the host is down keeps the draft and says why; after the restart all catches up', async () => {
    const conversation = await app.conversation(2)
    const [, second] = [
      await conversation.rate(1, { rating: 'positive' }),
      await conversation.rate(2, { rating: 'positive' }),
    ]
    const page = await app.open()
    await openConversation(page, conversation)
    const actions = actionsOf(page)
    await typeNote(actions, 'Typed before the restart')

    // The 0.2 wheel dates its own bundles at each boot, and would hot-reload the whole app mid-test.
    await page.route('**/plugins/events*', (route) => route.abort())
    await app.host.stop()
    await button(actions, 'Save').click()
    await expect
      .poll(textOf(actions.getByRole('dialog').getByRole('alert')))
      .toBe('Not saved: dsh is not answering. Check that it is running.')
    const listed = await runCommand(app.host, 'list', '--json', '--session', conversation.sessionId)
    const records = listed.stdout.split('\n').map((line) => JSON.parse(line))
    await runCommand(app.host, 'delete', String(records.find(({ version }) => version === second.version).id))
    await app.host.restart()

    await button(actionsOf(page, 2), 'Good response').waitFor()
    await expect.poll(() => chosenThumb(actions)).toBe('positive')
    await button(actions, 'Save').click()
    await expect.poll(conversation.stored).toMatchObject([{ note: 'Typed before the restart' }])
  })

  test('with our controls switched off the stock thumbs store ratings, and the page leads to them', async () => {
    await app.host.restart({ config: { controls: false } })
    const conversation = await app.conversation()
    const page = await app.open()
    await openConversation(page, conversation)

    await button(page, 'Good response').click()
    if (generation === '0.2') await button(page, 'Submit').click()
    await expect.poll(conversation.stored).toMatchObject([{ rating: 'positive' }])
    expect(await page.locator('.lf-controls').count()).toBe(0)

    const row = (await openRatings(page)).locator('.lf-row').filter({ hasText: conversation.title })
    await button(row, /^Question 1/).click()
    await actionsOf(page).and(page.locator(':focus')).waitFor()
  })
})
