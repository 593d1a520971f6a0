/** The host's web app in a headless browser. */
import { chromium as playwright } from 'playwright-core'
import { addWorkspace, observeTurn } from './conversation.mjs'
import { chromium, firefox } from './tools.mjs'

const isOutside = ({ hostname }) => hostname !== '127.0.0.1'

export async function launchBrowser() {
  return playwright.launch({ executablePath: await chromium(), args: ['--disable-gpu', '--disable-quic'] })
}

/** @returns {Promise<import('puppeteer-core').Browser>} */
export async function launchFirefox() {
  const { launch } = await import('puppeteer-core')
  const defaultViewport = { width: 1280, height: 800 }
  return launch({ browser: 'firefox', executablePath: await firefox(), defaultViewport })
}

/**
 * Opens the app in a new browser profile, with the scratch workspace added and the welcome notice dismissed.
 * Requests that leave the machine are blocked and listed in `outsideRequests`.
 * @param {import('playwright-core').Browser} browser
 * @param {import('playwright-core').BrowserContextOptions} [options]
 */
export async function openApp(browser, host, options) {
  const outsideRequests = []
  const pageErrors = []
  const context = await browser.newContext({
    locale: 'en-US',
    viewport: { width: 1280, height: 800 },
    ...options,
  })
  context.on('weberror', (failure) => pageErrors.push(failure.error()))
  await context.route(isOutside, (route) => {
    outsideRequests.push(route.request().url())
    return route.abort()
  })

  await addWorkspace(host)
  return { context, page: await openTab(context, host), outsideRequests, pageErrors }
}

/** Opens the app in another tab of a browser profile. */
export async function openTab(context, host) {
  const page = await context.newPage()
  // The notice appears once per home, some time after the page has loaded.
  await page.addLocatorHandler(page.getByRole('button', { name: /^(Continue|继续)$/ }), (button) =>
    button.click(),
  )
  await page.goto(host.url)
  await composer(page).click()
  return page
}

/** The box that a prompt is typed into. */
export function composer(page) {
  return page.locator('[data-composer-card]').getByRole('textbox')
}

/**
 * Types a prompt into the open session, and waits until the turn is on disk.
 * @param {import('./model.mjs').Reply[]} replies One a step.
 */
export function sendPrompt(page, host, text, ...replies) {
  host.model.script(...replies)
  return observeTurn(host, undefined, async () => {
    await composer(page).fill(text)
    await composer(page).press('Enter')
  })
}
