/** Nothing typed is lost, Undo lasts, and a conflict is shown for as long as it holds. */
import { describe, expect, test } from 'vitest'
import { runCommand, seedRatings } from '../../rig/seed.mjs'
import { WEB_GENERATIONS } from '../support/hosts.mjs'
import {
  actionsOf,
  appForSuite,
  button,
  choose,
  chosenThumb,
  focusOf,
  noteField,
  openConversation,
  openRatings,
  openRatingsOf,
  openRatingsTab,
  questionsOf,
  recordCalls,
  regainFocus,
  rowsOf,
  searchField,
  textOf,
  typeNote,
} from './app.mjs'

const storedDrafts = (page) => () =>
  page.evaluate(() => Object.keys(sessionStorage).filter((key) => key.startsWith('dsh-local-feedback')))

const expectUnsaved = (scope, note) =>
  expect.poll(textOf(scope.locator('.lf-note'))).toMatch(new RegExp(`Unsaved note\\s+${note}$`))

describe.each(WEB_GENERATIONS)('drafts, Undo and conflicts on dsh %s', (generation) => {
  const app = appForSuite(generation)
  const backup = async (sessionId) =>
    (await runCommand(app.host, 'export', '--format', 'jsonl', '--session', sessionId)).stdout

  test('a draft outlasts another tab, a reload and a restart, and goes when saved, cancelled or removed', async () => {
    const { page, actions, title, stored } = await app.openRated({ rating: 'positive' })
    await typeNote(actions, 'Half a thought')
    await expectUnsaved(await openRatingsTab(page), 'Half a thought')
    await page.getByRole('tab', { name: 'Chat' }).click()
    await expectUnsaved(actions, 'Half a thought')
    await page.reload()
    await expectUnsaved(actions, 'Half a thought')

    await app.host.restart()
    await page.goto(app.host.url)
    await openConversation(page, { title })
    await expectUnsaved(actions, 'Half a thought')
    await button(actions, /^Edit note/).click()
    await button(actions, 'Save').click()
    await expect.poll(stored).toMatchObject([{ note: 'Half a thought' }])
    await expect.poll(storedDrafts(page)).toEqual([])

    for (const name of ['Cancel', 'Remove rating']) {
      await typeNote(actions, 'Not wanted')
      expect(await storedDrafts(page)()).toHaveLength(1)
      await button(actions, name).click()
      await expect.poll(storedDrafts(page)).toEqual([])
    }
  })

  test('a draft on the page outlasts a filter, a search and leaving the page', async () => {
    const conversation = await app.ratedConversation(1)
    const page = await app.open()
    const ratings = await openRatingsOf(conversation, page)
    await typeNote(rowsOf(ratings), 'On the page')

    const detours = [
      [() => choose(ratings, 'Rating', 'Bad'), () => choose(ratings, 'Rating', 'Good')],
      [() => searchField(ratings).fill('nowhere'), () => searchField(ratings).fill('')],
    ]
    for (const [hide, show] of detours) {
      await hide()
      await ratings.getByText('Unsaved or removed, outside this list: 1').click()
      await expectUnsaved(ratings.locator('.lf-aside'), 'On the page')
      await show()
      await expectUnsaved(rowsOf(ratings), 'On the page')
    }

    const exits = {
      0.1: [() => page.mouse.click(2, 2), () => page.keyboard.press('Escape')],
      0.2: [() => openConversation(page, conversation)],
    }
    for (const leave of exits[generation]) {
      await leave()
      await ratings.waitFor({ state: 'detached' })
      await expectUnsaved(rowsOf(await openRatings(page)), 'On the page')
    }
  })

  test('while an input method composes, Enter and Escape are its own, and nothing is searched for', async () => {
    const conversation = await app.ratedConversation(1)
    const page = await app.open()
    const ratings = await openRatingsOf(conversation, page)
    await ratings.locator('.lf-timeline').waitFor()
    const ime = await page.context().newCDPSession(page)
    const compose = (text) =>
      ime.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length })
    const press = (key, modifiers) =>
      ime.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key, modifiers })
    const CONTROL = 2

    await typeNote(ratings, '')
    const calls = recordCalls(page)
    await compose('taichang')
    await press('Enter', CONTROL)
    await press('Escape')
    await page.keyboard.insertText('太长')
    expect(await noteField(ratings).inputValue()).toBe('太长')
    expect(calls).toEqual([])
    await press('Enter', CONTROL)
    await expect.poll(conversation.stored).toMatchObject([{ note: '太长' }])
    await noteField(ratings).waitFor({ state: 'detached' })

    const bodies = []
    page.on('request', (request) => bodies.push(request.postData()))
    await page.clock.install()
    await searchField(ratings).focus()
    await compose('meiyou')
    await press('Escape')
    await page.clock.runFor(1000)
    await page.keyboard.insertText('没有')
    await ratings.getByText('No ratings match').waitFor()
    expect(bodies.join()).not.toContain('meiyou')
  })

  test('Undo outlasts a change of view, brings the rating back whole, and ends when it is rated again', async () => {
    const { page, actions, sessionId, rate, stored } = await app.openRated({ rating: 'positive' })
    await rate(1, { rating: 'negative', note: 'Second thoughts' })
    const before = await backup(sessionId)
    const ratings = await openRatingsTab(page)
    await expect.poll(textOf(ratings)).toContain('Second thoughts')
    await button(ratings, 'Remove rating').click()
    await expect.poll(stored).toEqual([])

    await page.getByRole('tab', { name: 'Chat' }).click()
    await button(actions, 'Undo').waitFor()
    await button(await openRatingsTab(page), 'Undo').waitFor()
    await choose(ratings, 'Rating', 'Good')
    await ratings.getByText('outside this list: 1').click()
    await button(ratings, 'Undo').click()
    await expect.poll(stored).toHaveLength(1)
    expect(await backup(sessionId)).toBe(before)

    await page.getByRole('tab', { name: 'Chat' }).click()
    await button(actions, 'Remove rating').click()
    await button(actions, 'Undo').waitFor()
    await rate(1, { rating: 'positive' })
    await regainFocus(page)
    await button(actions, 'Undo').waitFor({ state: 'detached' })
    expect(await chosenThumb(actions)).toBe('positive')
  })

  test('Undo needs neither the log nor the reply to the delete, and takes a note over the limit', async () => {
    const target = { sessionId: 'gone', sessionCreatedAt: 1, messageId: 'm' }
    await seedRatings(app.host, [{ ...target, rating: 'negative', note: 'long '.repeat(2000), createdAt: 5 }])
    const before = await backup('gone')
    const page = await app.open()
    const row = rowsOf(await openRatings(page)).filter({ hasText: 'The session’s log is gone' })
    await page.route('**/api/localFeedback/delete', async (route) => {
      await route.fetch()
      await route.abort()
    })

    await button(row, 'Remove rating').click()
    await button(row, 'Undo').waitFor()
    expect((await runCommand(app.host, 'list', '--json', '--session', 'gone')).stdout).toBe('')
    await button(row, 'Undo').click()
    await row.locator('.lf-controls:not([data-pending]) .lf-note').waitFor()
    expect(await backup('gone')).toBe(before)
    expect(await focusOf(page)()).toBe('Remove rating')
  })

  test('a row with a draft stays when its rating is removed elsewhere, and says so at once', async () => {
    const conversation = await app.conversation(2)
    await conversation.rate(1, { rating: 'positive' })
    const page = await app.open()
    const ratings = await openRatingsOf(conversation, page)
    await typeNote(ratings, 'Half a thought')

    await conversation.unrate(1)
    await conversation.rate(2, { rating: 'negative' })
    await regainFocus(page)
    await expect.poll(questionsOf(ratings)).toEqual(['Question 2.', 'Question 1.'])
    await expect.poll(textOf(ratings.getByRole('alert'))).toBe('This rating was removed elsewhere.')
    expect(await chosenThumb(rowsOf(ratings).last())).toBeUndefined()
    await button(ratings, 'Save mine').click()
    await expect.poll(conversation.stored).toMatchObject([{ rating: 'negative' }, { note: 'Half a thought' }])
  })

  test('a conflict outlasts a click on a thumb and a reload, follows what is stored, and ends with its cause', async () => {
    const { page, rate, stored } = await app.openRated({ rating: 'positive', note: 'Old' })
    const actions = actionsOf(page)
    const warning = () => expect.poll(textOf(actions.getByRole('alert')))
    async function noteElsewhere(note) {
      await rate(1, { rating: 'positive', note })
      await regainFocus(page)
    }
    await typeNote(actions, 'Mine')
    await noteElsewhere('Theirs')
    await warning().toMatch(/changed elsewhere.*Good · Theirs/s)

    await button(actions, 'Bad response').click()
    await expect.poll(stored).toMatchObject([{ rating: 'negative', note: 'Theirs' }])
    await warning().toMatch(/changed elsewhere.*Bad · Theirs/s)
    await page.reload()
    await warning().toMatch(/changed elsewhere.*Bad · Theirs/s)
    await noteElsewhere('Theirs again')
    await warning().toContain('Theirs again')
    await noteElsewhere('Old')
    await warning().toBe('')
    await expectUnsaved(actions, 'Mine')
  })
})
