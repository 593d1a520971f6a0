/** The main path in a second engine. Playwright drives only its own patched Firefox, so Puppeteer drives this one. */
import { afterAll, beforeAll, expect, test } from 'vitest'
import { seedConversation } from '../../rig/seed.mjs'
import { hostForTest, launchFirefox, unwrap, WEB_GENERATIONS } from '../support/hosts.mjs'

let browser
beforeAll(async () => (browser = await launchFirefox()))
afterAll(() => browser?.close())

test.each(WEB_GENERATIONS)(
  'Firefox rates, keeps a draft, saves, removes and undoes on dsh %s',
  async (generation) => {
    const host = await hostForTest(generation)
    const [{ sessionId }] = await seedConversation(host, {
      title: 'In Firefox',
      turns: [['Why?', 'Because.']],
    })
    const stored = () => expect.poll(async () => unwrap(await host.feedback.list({ sessionId })).items)
    const context = await browser.createBrowserContext()
    const page = await context.newPage()
    const click = (selector) => page.locator(selector).click()
    const textIn = (selector) =>
      expect.poll(() =>
        page.$$eval(selector, (elements) => elements.map((element) => element.textContent).join()),
      )

    await page.goto(host.url)
    await click('button::-p-text(Continue)')
    await page.waitForSelector('button::-p-text(Continue)', { hidden: true })
    await click('[role=treeitem] ::-p-text(In Firefox)')
    await click('.lf-thumb[data-rating=negative]')
    await stored().toMatchObject([{ rating: 'negative' }])

    await click('.lf-note')
    await page.waitForSelector('.lf-editor textarea:focus')
    await page.keyboard.type('Too short')
    await page.reload()
    await textIn('.lf-note').toMatch(/Unsaved note.*Too short/)
    await click('.lf-note')
    await click('.lf-editor [type=submit]')
    await stored().toMatchObject([{ note: 'Too short' }])

    await click('button[aria-label=Ratings]')
    await textIn('.lf-row').toMatch(/Why\?.*Because\..*Too short/)
    await textIn('.lf-shares').toContain('sample-model')
    await click('.lf-row [aria-pressed=true]')
    await stored().toEqual([])
    await click('.lf-row ::-p-text(Undo)')
    await stored().toMatchObject([{ rating: 'negative', note: 'Too short' }])
    await context.close()
  },
)
