import { readFile } from 'node:fs/promises'
import { beforeAll, describe, expect, test } from 'vitest'
import { runCommand, seedRatings } from '../../rig/seed.mjs'
import { WEB_GENERATIONS } from '../support/hosts.mjs'
import {
  actionsOf,
  appForSuite,
  button,
  choose,
  chosenThumb,
  holdCalls,
  holdStreams,
  noteField,
  openConversation,
  openRatings,
  openRatingsOf,
  questionsOf,
  recordCalls,
  rowsOf,
  searchField,
  seriousViolations,
  textOf,
} from './app.mjs'

const HTML = '<img src="https://example.invalid/a.png" onerror="document.title=1"><b>bold</b>'
const MARKDOWN = '![picture](https://example.invalid/b.png)'

describe.each(WEB_GENERATIONS)('the Ratings page on dsh %s', (generation) => {
  const app = appForSuite(generation)

  test('it says when it is loading, when it could not load, and when nothing is rated yet', async () => {
    const page = await app.open()
    const list = page.waitForRequest('**/localFeedback/list')
    const routes = []
    await page.route('**/localFeedback/list', (route) => routes.push(route))
    const ratings = await openRatings(page)
    await list
    await ratings.getByText('Loading…').waitFor()

    await routes[0].abort()
    await expect
      .poll(textOf(ratings.getByRole('alert')))
      .toMatch(/could not be loaded\. dsh is not answering/)
    await page.unroute('**/localFeedback/list')
    await button(ratings, 'Try again').click()
    await expect.poll(textOf(ratings.getByRole('heading', { level: 2 }))).toBe('No ratings yet')
  })

  describe('with ratings of two models', () => {
    beforeAll(async () => {
      const rated = async (model, opinions) => {
        const turns = opinions.map((_, index) => [`${model} ${index + 1}`, `Answer of ${model}`])
        const { targets } = await app.conversation(0, { turns, model, provider: `${model}-maker` })
        return opinions.map(({ at, ...opinion }, index) => ({
          ...targets[index],
          ...opinion,
          createdAt: Date.parse(at),
        }))
      }
      await seedRatings(app.host, [
        ...(await rated('alpha', [
          { at: '2025-03-01T12:00Z', rating: 'positive' },
          { at: '2025-03-02T12:00Z', rating: 'positive', note: 'Very CLEAR' },
          { at: '2025-03-02T20:00Z', rating: 'negative', note: '回答太长', category: 'resource-cost' },
        ])),
        ...(await rated('beta', [{ at: '2025-03-05T12:00Z', rating: 'negative' }])),
      ])
    })

    test('rows wait for no log, and charts are asked for only after the text', async () => {
      const page = await app.open({ timezoneId: 'UTC' })
      const calls = recordCalls(page)
      const exchanges = await holdCalls(page, 'localFeedback/exchanges')
      const ratings = await openRatings(page)
      await exchanges.arrived
      await expect.poll(textOf(rowsOf(ratings))).toContain('Very CLEAR')
      expect(calls).not.toContain('localFeedback/stats')

      exchanges.release()
      await expect.poll(questionsOf(ratings)).toEqual(['beta 1', 'alpha 3', 'alpha 2', 'alpha 1'])
      const bars = (name) =>
        expect.poll(() => ratings.getByRole('list', { name }).locator('li').allTextContents())
      await bars('Good answers by model').toEqual([
        expect.stringMatching(/^alpha .*67%95% interval 21%–94%2\/3$/),
        expect.stringMatching(/^beta .*s0%95% interval 0%–79%0\/1$/),
      ])
      await bars('Ratings by day').toEqual([
        'Mar 1, 2025: 1 good, 0 bad',
        'Mar 2, 2025: 1 good, 1 bad',
        'Mar 5, 2025: 0 good, 1 bad',
      ])
    })

    test('each filter narrows the rows, and days are those of the browser', async () => {
      const ratings = await openRatings(await app.open({ timezoneId: 'Asia/Shanghai' }))
      await button(ratings, 'More filters').click()
      const fill = (label, value) => ratings.getByLabel(label, { exact: true }).fill(value)
      const cases = [
        [() => choose(ratings, 'Rating', 'Bad'), ['beta 1', 'alpha 3']],
        [() => choose(ratings, 'Model', 'beta'), ['beta 1']],
        [() => choose(ratings, 'Category', 'Cost'), ['alpha 3']],
        [() => searchField(ratings).fill('clear'), ['alpha 2']],
        [() => searchField(ratings).fill('太长'), ['alpha 3']],
        [() => choose(ratings, 'Provider', 'beta-maker'), ['beta 1']],
        [() => ratings.getByLabel('Has a note').check(), ['alpha 3', 'alpha 2']],
        [() => fill('From', '2025-03-03'), ['beta 1', 'alpha 3']],
        [() => fill('To', '2025-03-02'), ['alpha 2', 'alpha 1']],
      ]
      for (const [narrow, questions] of cases) {
        await narrow()
        await expect.poll(questionsOf(ratings)).toEqual(questions)
        await button(ratings, 'Clear filters').click()
        await expect.poll(questionsOf(ratings)).toHaveLength(4)
      }

      await choose(ratings, 'Rating', 'Bad')
      await expect.poll(textOf(ratings)).toMatch(/2 rated answers.*alpha.*67%/s)
      await searchField(ratings).fill('no such note')
      await expect.poll(textOf(ratings.getByRole('heading', { level: 2 }))).toBe('No ratings match')
    })

    test('a date that applies is never hidden, the chart spans the dates, and reversed dates say so', async () => {
      const ratings = await openRatings(await app.open({ timezoneId: 'UTC' }))
      const [from, to] = ['From', 'To'].map((label) => ratings.getByLabel(label, { exact: true }))
      const axis = () => expect.poll(() => ratings.locator('.lf-timeline > div > span').allInnerTexts())
      await button(ratings, 'More filters').click()
      await from.fill('2025-02-10')
      await button(ratings, 'More filters').click()
      expect([await from.isVisible(), await to.isVisible()]).toEqual([true, false])
      await axis().toEqual(['Feb 10, 2025', 'Mar 5, 2025'])

      await button(ratings, 'More filters').click()
      await to.fill('2025-06-18')
      await axis().toEqual(['Week of Feb 10, 2025', 'Week of Jun 16, 2025'])
      expect(
        await ratings.getByRole('list', { name: 'Ratings by week' }).locator('li').allTextContents(),
      ).toEqual(['Week of Feb 24, 2025: 2 good, 1 bad', 'Week of Mar 3, 2025: 0 good, 1 bad'])

      await to.fill('2025-01-01')
      await expect.poll(textOf(ratings.getByRole('heading', { level: 2 }))).toBe('From is after To')
    })

    test('every format downloads what the command line exports, and reports what it left out', async () => {
      const pair = (text) => app.conversation(0, { turns: [['Same question', text]], model: 'paired' })
      await (await pair('Right')).rate(1, { rating: 'positive', note: '很好' })
      await (await pair('Wrong')).rate(1, { rating: 'negative' })
      const page = await app.open()
      const ratings = await openRatings(page)
      await choose(ratings, 'Model', 'paired')
      await button(ratings, 'Export').click()
      const menu = ratings.getByRole('dialog')

      for (const format of ['csv', 'jsonl', 'stock', 'kto', 'dpo', 'sft']) {
        await menu.getByRole('radio', { name: new RegExp(`${format}$`) }).check()
        const [download] = await Promise.all([
          page.waitForEvent('download'),
          button(menu, 'Download').click(),
        ])
        const { stdout } = await runCommand(app.host, 'export', '--format', format, '--model', 'paired')
        expect((await readFile(await download.path(), 'utf8')).trim(), format).toBe(stdout.trim())
        await expect.poll(textOf(menu)).toContain(`Downloaded ${download.suggestedFilename()}`)
      }
      await expect
        .poll(textOf(menu))
        .toMatch(/Ratings read: 2\. Rows written: 1\..*Left out:\s+Rated bad\s+1/s)
    })

    /** Each holds a download up, and gives a way to ask whether the host has been told to stop it. */
    const holdExport = {
      async 0.1(page) {
        const { arrived } = await holdCalls(page, 'localFeedback/exportNext')
        const cancel = page.waitForResponse('**/exportCancel')
        const stopped = async () => {
          const handle = (await cancel).request().postDataJSON().payload.args.request
          return !(await app.host.remote.send('localFeedback/exportNext', handle)).ok
        }
        return { arrived, stopped }
      },
      async 0.2(page) {
        const { arrived, sent } = await holdStreams(page, 'localFeedback/export')
        return { arrived, stopped: () => sent.some(({ type }) => type === 'cancel') }
      },
    }

    test('a download shows its progress, and cancelling it stops the export in the host', async () => {
      const page = await app.open()
      const { arrived, stopped } = await holdExport[generation](page)
      const ratings = await openRatings(page)
      await button(ratings, 'Export').click()
      await button(ratings, 'Download').click()
      await arrived
      await ratings.getByRole('progressbar').waitFor()

      await button(ratings, 'Cancel').click()

      await expect.poll(stopped).toBe(true)
      await button(ratings, 'Download').waitFor()
    })

    test.each(['light', 'dark'])('axe finds nothing serious in the %s theme', async (colorScheme) => {
      const page = await app.open({ colorScheme })
      const ratings = await openRatings(page)
      await ratings.getByRole('list', { name: 'Good answers by model' }).waitFor()
      await button(ratings, 'More filters').click()
      await button(ratings, 'Turn and history').first().click()
      await ratings.getByRole('list', { name: 'History' }).waitFor()
      await button(ratings, 'Add a note').first().click()
      expect(await seriousViolations(page)).toEqual([])

      await button(ratings, 'Export').click()
      await ratings.getByRole('radio', { name: /kto$/ }).check()
      expect(await seriousViolations(page)).toEqual([])
    })

    test('it speaks Chinese when the app does', async () => {
      const page = await app.open({ locale: 'zh-CN' })
      await button(page, '评价').click()
      await expect
        .poll(textOf(page.getByRole('region', { name: '评价' })))
        .toMatch(/评价只保存在本机.*各模型好评率.*2025年3月5日/s)
    })
  })

  test('a row is edited in place, tells its history, and can be removed and brought back', async () => {
    const conversation = await app.conversation()
    await conversation.rate(1, { rating: 'positive' })
    const page = await app.open()
    await openConversation(page, conversation)
    const row = rowsOf(await openRatingsOf(conversation, page))

    await button(row, 'Turn and history').click()
    await button(row, 'Add a note').click()
    await noteField(row).fill('On second thoughts')
    await button(row, 'Save').click()
    await button(row, 'Bad response').click()
    await expect
      .poll(textOf(row.getByRole('list', { name: 'History' })))
      .toMatch(/Rated good.*Note added.*On second thoughts.*Changed to bad/s)

    for (let round = 0; round < 2; round++) {
      await button(row, 'Remove rating').click()
      await expect.poll(conversation.stored).toEqual([])
      await button(row, 'Undo').click()
      await expect
        .poll(conversation.stored)
        .toMatchObject([{ rating: 'negative', note: 'On second thoughts' }])
    }
    await button(row, /^Question 1/).click()
    await expect.poll(textOf(actionsOf(page))).toContain('On second thoughts')
  })

  test('a click opens a long session at an answer far back, even from another of its tabs', async () => {
    const conversation = await app.conversation(120)
    await conversation.rate(7, { rating: 'negative' })
    const page = await app.open()
    await openConversation(page, conversation)
    await actionsOf(page, 120).waitFor()
    expect(await actionsOf(page, 7).count()).toBe(0)
    await page.getByRole('tab', { name: 'Trajectory' }).click()
    await openConversation(page, await app.conversation())

    await button(await openRatingsOf(conversation, page), /^Question 7\./).click()
    await actionsOf(page, 7).and(page.locator(':focus')).waitFor()
    const { y } = await page.getByText('Answer 7.', { exact: true }).boundingBox()
    expect(y).toBeGreaterThan(80)
    expect(y).toBeLessThan(600)
  })

  test('the tab lists its own conversation, a page at a time, and leads back to the chat', async () => {
    const conversation = await app.conversation(30)
    await seedRatings(
      app.host,
      conversation.targets.map((target) => ({ ...target, rating: 'positive', createdAt: target.turn })),
    )
    const page = await app.open()
    await openConversation(page, conversation)
    await page.getByRole('tab', { name: 'Ratings' }).click()
    const ratings = page.getByRole('region', { name: 'Ratings' })
    await expect.poll(questionsOf(ratings)).toHaveLength(25)

    await button(ratings, 'Show more').click()
    await expect
      .poll(questionsOf(ratings))
      .toEqual(conversation.targets.map(({ turn }) => `Question ${turn}.`).toReversed())
    await button(ratings, /^Question 12\./).click()
    await actionsOf(page, 12).and(page.locator(':focus')).waitFor()
    expect(await chosenThumb(actionsOf(page, 12))).toBe('positive')
  })

  test('HTML and Markdown in a note, a question or an answer stay text', async () => {
    const conversation = await app.conversation(0, { turns: [[HTML, `${HTML} ${MARKDOWN}`]] })
    await conversation.rate(1, { rating: 'negative', note: HTML })
    const row = rowsOf(await openRatingsOf(conversation, await app.open()))
    await button(row, 'Turn and history').click()

    await expect.poll(textOf(row.getByRole('list', { name: 'History' }))).toContain(HTML)
    await expect.poll(textOf(row.locator('.lf-note-text'))).toBe(HTML)
    await expect.poll(textOf(row.locator('.lf-question'))).toBe(HTML)
    await expect.poll(textOf(row.locator('.lf-answer'))).toBe(`${HTML} ${MARKDOWN}`)
    expect(await row.locator('img, b').count()).toBe(0)
  })
})
