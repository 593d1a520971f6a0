/** The page keeps the user's place, and everything fits the column that it is given. */
import { describe, expect, test } from 'vitest'
import { callHost, WEB_GENERATIONS } from '../support/hosts.mjs'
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
  questionsOf,
  rowsOf,
  textOf,
  typeNote,
} from './app.mjs'

const LONG_MODEL = 'a-provider/a-very-long-model-name-instruct-2027-01-31-preview'

/** Runs in the page: what is wrong with the buttons and notes under `root`. */
function misfitsIn(root) {
  const column = root.getBoundingClientRect()
  const parts = [...root.querySelectorAll('button, select, input')].filter((part) => part.checkVisibility())
  const boxes = parts.map((part) => [part.ariaLabel ?? part.textContent, part.getBoundingClientRect()])
  const overlap = (a, b) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1
  const cut = (element) => element.scrollWidth > element.clientWidth
  return [
    ...boxes.flatMap(([name, box], index) =>
      boxes
        .slice(index + 1)
        .flatMap(([other, its]) => (overlap(box, its) ? `${name} overlaps ${other}` : [])),
    ),
    ...boxes.flatMap(([name, box]) => (box.right > column.right + 8 ? `${name} sticks out` : [])),
    ...[...root.querySelectorAll('.lf-note-text')].flatMap((note) =>
      note.clientWidth < 60 ? 'a note is hidden' : [],
    ),
    ...[...root.querySelectorAll('.lf-shares li > :first-child')].filter(cut).map(() => 'a model is cut off'),
  ]
}

describe.each(WEB_GENERATIONS)('keeping the place on dsh %s', (generation) => {
  const app = appForSuite(generation)

  test('after a visit to an answer, the filters, the rows and the position are as they were', async () => {
    const conversation = await app.ratedConversation(40)
    const page = await app.open()
    const ratings = await openRatingsOf(conversation, page)
    await choose(ratings, 'Rating', 'Good')
    await ratings.locator('.lf-rows[aria-busy=false]').waitFor()
    await rowsOf(ratings).first().locator('.lf-disclosure').click()
    await button(ratings, 'Show more').press('Enter')
    await expect.poll(questionsOf(ratings)).toHaveLength(40)
    expect(await rowsOf(ratings).nth(25).locator(':focus').count()).toBe(1)
    const answer = button(ratings, /^Question 9\./)
    await answer.scrollIntoViewIfNeeded()
    const { y } = await answer.boundingBox()

    await answer.click()
    await actionsOf(page, 9).and(page.locator(':focus')).waitFor()
    await openRatings(page)

    expect(await questionsOf(ratings)()).toHaveLength(40)
    expect((await answer.boundingBox()).y).toBeCloseTo(y, 0)
    expect(await ratings.locator('[data-set=true] :checked').allTextContents()).toEqual([
      'Good',
      conversation.title,
    ])
  })

  test('under a filter on the rating a double click flips one row, which stays until the list is asked for again', async () => {
    const conversation = await app.ratedConversation(3)
    const ratings = await openRatingsOf(conversation, await app.open())
    await choose(ratings, 'Rating', 'Good')
    await ratings.locator('.lf-rows[aria-busy=false]').waitFor()

    await button(ratings, 'Bad response').first().dblclick({ delay: 150 })
    await expect.poll(textOf(ratings.locator('header'))).toContain('2 rated answers')
    expect(await questionsOf(ratings)()).toEqual(['Question 3.', 'Question 2.', 'Question 1.'])
    expect(await chosenThumb(rowsOf(ratings).first())).toBe('negative')
    expect((await conversation.stored()).map(({ rating }) => rating)).toEqual([
      'positive',
      'positive',
      'negative',
    ])

    await choose(ratings, 'Model', 'sample-model')
    await expect.poll(questionsOf(ratings)).toEqual(['Question 2.', 'Question 1.'])
  })

  test('a row of an archived session says so, shows the turn in place, and leaves the tabs alone', async () => {
    const [archived, other] = [
      await app.ratedConversation(1, { model: 'archived' }),
      await app.conversation(),
    ]
    await callHost(app.host, 'workspace', 'archiveSession', { sessionId: archived.sessionId })
    const page = await app.open()
    await openConversation(page, other)
    await page.getByRole('tab', { name: 'Trajectory' }).click()
    const ratings = await openRatings(page)
    await choose(ratings, 'Model', 'archived')
    await expect.poll(questionsOf(ratings)).toHaveLength(1)

    await page.clock.install()
    await button(ratings, /^Question 1/).click()
    await expect
      .poll(textOf(rowsOf(ratings)))
      .toMatch(/This session is archived.*Question 1\..*Answer 1\..*History/s)
    if (generation === '0.1') await button(ratings, 'Close').click()
    await openConversation(page, other)
    await page.clock.runFor(1000)
    expect(await page.getByRole('tab', { name: 'Trajectory' }).getAttribute('aria-selected')).toBe('true')
  })

  test('Escape closes one layer at a time, and hands the focus back', async () => {
    const page = await app.open()
    const ratings = await openRatingsOf(await app.ratedConversation(1), page)
    await typeNote(ratings, 'Under the menu')
    await button(ratings, 'Export').click()
    const layers = [ratings.getByRole('dialog'), noteField(ratings), ratings]
    const open = () => expect.poll(() => Promise.all(layers.map((layer) => layer.isVisible())))
    await open().toEqual([true, true, true])

    await page.keyboard.press('Escape')
    await open().toEqual([false, true, true])
    expect(await focusOf(page)()).toBe('Export')
    await page.keyboard.press('Escape')
    await open().toEqual([false, false, true])
    await page.keyboard.press('Escape')
    await open().toEqual([false, false, generation === '0.2'])
    expect(await focusOf(page)()).toBe(generation === '0.2' ? 'Export' : 'Ratings')
  })

  test('in a narrow column nothing overlaps or sticks out, and notes and model names can be read', async () => {
    const conversation = await app.conversation(1, { model: LONG_MODEL })
    const note = 'A note that is a good deal longer than any column has room for on one line.'
    await conversation.rate(1, { rating: 'negative', note, category: 'security-privacy-permission' })
    const page = await app.open()
    await openConversation(page, conversation)
    await page.locator('.lf-note-text').waitFor()
    async function expectToFit(root, widths) {
      for (const width of widths) {
        await page.setViewportSize({ width, height: 800 })
        await expect.poll(() => root.evaluate(misfitsIn), { message: `${width} px` }).toEqual([])
      }
    }

    // dsh 0.1 has no such sidebar.
    if (generation === '0.2') {
      await button(page, 'Open right sidebar').click()
      await page.waitForFunction(() => document.querySelector('[data-turn-tail]').clientWidth < 500)
      await expectToFit(actionsOf(page), [1280])
      await button(page, 'Collapse right sidebar').click()
    }
    await expectToFit(actionsOf(page), [600, 390, 1280])
    const ratings = await openRatingsOf(conversation, page)
    await ratings.getByRole('list', { name: 'Good answers by model' }).getByText(LONG_MODEL).waitFor()
    await expectToFit(ratings, [1280, 600, 390])
  })
})
