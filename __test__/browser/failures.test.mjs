/** What is shown as saved is saved, and every failure says what happened where it happened. */
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { WEB_GENERATIONS } from '../support/hosts.mjs'
import {
  actionsOf,
  appForSuite,
  button,
  choose,
  chosenThumb,
  failCalls,
  openConversation,
  openRatingsOf,
  questionsOf,
  rowsOf,
  seriousViolations,
  textOf,
  typeNote,
} from './app.mjs'

const NO_ANSWER = 'dsh is not answering. Check that it is running.'

/** Whether the element is what a user sees at its own centre. */
const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect()
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2))
  })

describe.each(WEB_GENERATIONS)('failures on dsh %s', (generation) => {
  const app = appForSuite(generation)

  test('while the host is stopped a thumb and a note show as not saved, and both arrive when it goes on', async () => {
    const conversation = await app.conversation(2)
    await conversation.rate(1, { rating: 'positive' })
    const page = await app.open()
    await openConversation(page, conversation)
    const [noted, clicked] = [actionsOf(page, 1), actionsOf(page, 2)]
    await typeNote(noted, 'Waiting')
    const fill = () =>
      clicked.locator('[aria-pressed=true] svg').evaluate((icon) => getComputedStyle(icon).fill)
    const resume = () => process.kill(app.host.pid, 'SIGCONT')
    onTestFinished(resume)
    process.kill(app.host.pid, 'SIGSTOP')

    await button(noted, 'Save').click()
    await noted.getByText('Saving…').waitFor()
    await page.keyboard.press('Escape')
    await button(clicked, 'Bad response').click()
    await clicked.getByText('Saving…').waitFor()
    for (const actions of [noted, clicked]) await actions.getByText(`Not saved yet: ${NO_ANSWER}`).waitFor()
    expect(await textOf(noted)()).toMatch(/Unsaved note\s+Waiting/)
    expect(await fill()).toBe('none')

    resume()
    await expect.poll(conversation.stored).toMatchObject([{ note: 'Waiting' }, { rating: 'negative' }])
    await expect.poll(textOf(page.locator('[data-turn-tail]'))).not.toMatch(/sav/i)
    expect(await fill()).not.toBe('none')
  })

  test('a click that fails is taken back, with the reason beside it and no hover needed', async () => {
    const page = await app.open()
    await openConversation(page, await app.conversation(2))
    await failCalls(page, 'localFeedback/rate')
    await button(actionsOf(page), 'Good response').click()
    await page.mouse.click(0, 0)

    const alert = actionsOf(page).getByRole('alert')
    await expect.poll(textOf(alert)).toBe(`Not saved: ${NO_ANSWER}`)
    expect(await alert.evaluate((element) => element.checkVisibility({ opacityProperty: true }))).toBe(true)
    expect(await chosenThumb(actionsOf(page))).toBeUndefined()
    expect(await seriousViolations(page)).toEqual([])
  })

  test('each read of the page that fails says so in sight, blames no log, and can be tried again', async () => {
    const conversation = await app.ratedConversation(30)
    const page = await app.open()
    let mend = await failCalls(page, 'localFeedback/exchanges')
    const ratings = await openRatingsOf(conversation, page)
    async function expectFailure(what, retry = 'Try again') {
      const alert = ratings.getByRole('alert').filter({ hasText: new RegExp(`^${what}`) })
      await expect.poll(textOf(alert)).toContain(`${what} could not be loaded. ${NO_ANSWER}`)
      expect(await isInSight(alert), what).toBe(true)
      await mend()
      await button(retry === 'Try again' ? alert : ratings, retry).click()
      await alert.waitFor({ state: 'detached' })
    }

    await expect.poll(textOf(rowsOf(ratings).first())).toContain('The text could not be loaded')
    await expectFailure('The conversations’ text')
    await expect.poll(questionsOf(ratings)).toHaveLength(25)

    mend = await failCalls(page, 'localFeedback/show')
    await rowsOf(ratings).first().locator('.lf-disclosure').click()
    await expectFailure('The details')

    mend = await failCalls(page, 'localFeedback/stats')
    await choose(ratings, 'Rating', 'Good')
    await expectFailure('The figures')

    await ratings.locator('.lf-timeline').waitFor()
    mend = await failCalls(page, 'localFeedback/list')
    await button(ratings, 'Show more').click()
    await expectFailure('More ratings', 'Show more')
    await expect.poll(questionsOf(ratings)).toHaveLength(30)

    mend = await failCalls(page, 'localFeedback/list')
    await choose(ratings, 'Rating', 'Bad')
    await expect.poll(questionsOf(ratings)).toEqual([])
    await expectFailure('Ratings')
  })

  test('an export that fails says so in sight, with its menu open or closed, until the filter changes', async () => {
    const conversation = await app.ratedConversation(1)
    const page = await app.open({ viewport: { width: 1280, height: 420 } })
    const ratings = await openRatingsOf(conversation, page)
    await button(ratings, 'Export').click()
    await ratings.getByRole('radio', { name: /kto$/ }).check()
    // The 0.2 wheel would hot-reload the whole app when it comes back.
    await page.route('**/plugins/events*', (route) => route.abort())
    await app.host.stop()
    onTestFinished(() => app.host.restart())
    await button(ratings, 'Download').click()

    const alert = ratings.getByRole('alert').filter({ hasText: 'export' })
    for (const menu of ['open', 'closed']) {
      await expect.poll(textOf(alert)).toBe(`The export failed. ${NO_ANSWER}`)
      await expect.poll(() => isInSight(alert), { message: menu }).toBe(true)
      if (menu === 'open') await page.keyboard.press('Escape')
    }
    await choose(ratings, 'Rating', 'Good')
    await alert.waitFor({ state: 'detached' })
  })

  test('a fault in the host is told in the user’s language, with its remedy and none of its raw text', async () => {
    const path = join(app.host.home.scratch, 'not-a-database')
    await writeFile(path, 'Some other file. '.repeat(100))
    await app.host.restart({ config: { path } })
    const conversation = await app.conversation()
    const told = {
      'en-US': 'Not saved: The ratings database is damaged, or is not one. Run “dsh-local-feedback check”.',
      'zh-CN': '未保存：评价数据库已损坏或不是有效的数据库，请运行“dsh-local-feedback check”。',
    }
    for (const [locale, words] of Object.entries(told)) {
      const page = await app.open({ locale })
      await openConversation(page, conversation)
      await page.locator('.lf-thumb').first().click()
      await expect.poll(textOf(actionsOf(page).getByRole('alert'))).toBe(words)
    }
  })
})
