/** What the browser tests share: one host and browser for a whole suite, and ways to find our elements. */
import axe from 'axe-core'
import { afterAll, beforeAll, expect, onTestFailed, onTestFinished } from 'vitest'
import { seedConversation, seedRatings } from '../../rig/seed.mjs'
import { Host, launchBrowser, openApp, unwrap } from '../support/hosts.mjs'

/** Boots a host for the enclosing `describe`. */
export function appForSuite(generation) {
  let browser
  let conversations = 0

  const app = {
    /** @type {Host} */
    host: undefined,

    /** A new browser profile for one test, which fails if the page throws or asks for anything outside the host. */
    async open(options) {
      const { context, page, outsideRequests, pageErrors } = await openApp(browser, app.host, options)
      context.setDefaultTimeout(20_000)
      onTestFailed(() => console.error(`dsh ${generation} printed:\n${app.host.output}`))
      onTestFinished(async () => {
        await context.close()
        expect({ outsideRequests, pageErrors }).toEqual({ outsideRequests: [], pageErrors: [] })
      })
      return page
    },

    /** A conversation of `length` turns that no other test uses. */
    async conversation(length = 1, content = {}) {
      const title = `Conversation ${++conversations}.`
      const turns = Array.from({ length }, (_, index) => [`Question ${index + 1}.`, `Answer ${index + 1}.`])
      const targets = await seedConversation(app.host, { title, turns, ...content })
      const { sessionId } = targets[0]
      const stored = async () => unwrap(await app.host.feedback.list({ sessionId })).items

      /** Rates as another program would, behind the browser's back. */
      async function rate(turn, opinion) {
        const { messageId } = targets[turn - 1]
        const ifVersion = (await stored()).find((item) => item.messageId === messageId)?.version ?? null
        return unwrap(await app.host.feedback.put({ sessionId, messageId, ifVersion, ...opinion }))
      }

      async function unrate(turn) {
        const { messageId } = targets[turn - 1]
        const { version } = (await stored()).find((item) => item.messageId === messageId)
        unwrap(await app.host.feedback.delete({ sessionId, messageId, ifVersion: version }))
      }
      return { title, sessionId, targets, stored, rate, unrate }
    },

    /** A page that shows a conversation of one answer, rated with `opinion`. */
    async openRated(opinion, options) {
      const conversation = await app.conversation()
      await conversation.rate(1, opinion)
      const page = await app.open(options)
      await openConversation(page, conversation)
      await page.locator('.lf-thumb[aria-pressed=true]').waitFor()
      return { page, actions: actionsOf(page), ...conversation }
    },

    /** A conversation whose answers are all rated good, the last turn's last. */
    async ratedConversation(length, content) {
      const conversation = await app.conversation(length, content)
      const now = Date.now()
      const rated = (target) => ({ ...target, rating: 'positive', createdAt: now - 1000 + target.turn })
      await seedRatings(app.host, conversation.targets.map(rated))
      return conversation
    },
  }

  beforeAll(async () => {
    app.host = await Host.start(generation)
    browser = await launchBrowser()
  })
  afterAll(() => Promise.all([browser?.close(), app.host?.dispose()]))
  return app
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: typeof name === 'string' })
export const noteField = (scope) => scope.getByRole('textbox', { name: 'Note', exact: true })

/** For `expect.poll`. */
export const textOf = (locator) => async () => (await locator.allInnerTexts()).join('\n')

/** The actions under the answer of one turn. */
export const actionsOf = (page, turn = 1) => page.locator(`[data-turn-tail="${turn}"]`)

/** The thumb that is shown as chosen, if any. */
export const chosenThumb = (scope) =>
  scope.locator('.lf-thumb[aria-pressed=true]').evaluateAll(([thumb]) => thumb?.dataset.rating)

export async function openConversation(page, { title }) {
  await page.getByRole('treeitem').getByText(title).click()
  await page.getByRole('tab', { name: /^(Chat|对话)$/ }).waitFor()
}

/** Opens the Ratings page from the sidebar. */
export async function openRatings(page) {
  await button(page, 'Ratings').click()
  return page.getByRole('region', { name: 'Ratings' })
}

/** Opens the page, narrowed to one conversation. */
export async function openRatingsOf({ title }, page) {
  const ratings = await openRatings(page)
  await button(ratings, 'More filters').click()
  await choose(ratings, 'Session', title)
  await ratings.locator('.lf-rows[aria-busy=false]').waitFor()
  return ratings
}

/** Opens the Ratings tab of the conversation that is showing. */
export async function openRatingsTab(page) {
  await page.getByRole('tab', { name: 'Ratings' }).click()
  return page.getByRole('region', { name: 'Ratings' })
}

export const rowsOf = (ratings) => ratings.locator('.lf-rows > li')
export const questionsOf = (ratings) => () => rowsOf(ratings).locator('.lf-question').allInnerTexts()
export const searchField = (ratings) => ratings.getByRole('searchbox')
export const choose = (ratings, name, label) =>
  ratings.getByRole('combobox', { name, exact: true }).selectOption({ label })

/** For `expect.poll`: the name of the element that has the focus. */
export const focusOf = (page) => () =>
  page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent)

export async function typeNote(scope, note) {
  await button(scope, /^(Add a note|Edit note)/).click()
  await noteField(scope).fill(note)
}

/** Fails the page's calls of one Remote method as a broken network would, until the result is called. */
export async function failCalls(page, method) {
  await page.route(`**/api/${method}`, (route) => route.abort())
  return () => page.unroute(`**/api/${method}`)
}

/** A headless page never loses the focus, so its return has to be staged. */
export const regainFocus = (page) => page.evaluate(() => window.dispatchEvent(new Event('focus')))

/** The Remote methods that the page calls from now on, as a list that grows. */
export function recordCalls(page) {
  const calls = []
  page.on('request', (request) => calls.push(...(request.url().match(/\w+Feedback\/\w+$/) ?? [])))
  return calls
}

/** Holds the page's calls of one Remote method until `release`. */
export async function holdCalls(page, method) {
  const { promise: released, resolve: release } = Promise.withResolvers()
  const { promise: arrived, resolve: arrive } = Promise.withResolvers()
  await page.route(`**/api/${method}`, async (route) => {
    arrive()
    await released
    await route.continue()
  })
  return { arrived, release }
}

/**
 * Reloads the page, and from then on keeps from it the items of each stream of one Remote method.
 * `sent` is the messages that the page sends about such streams, as a list that grows.
 */
export async function holdStreams(page, method) {
  const { promise: arrived, resolve: arrive } = Promise.withResolvers()
  const sent = []
  const isHeld = ({ streamId }) => sent.some((message) => message.streamId === streamId)
  await page.routeWebSocket('**/api/remote.mux', (socket) => {
    const host = socket.connectToServer()
    socket.onMessage((text) => {
      const message = JSON.parse(text)
      if (message.endpoint === method || isHeld(message)) sent.push(message)
      host.send(text)
    })
    host.onMessage((text) => (isHeld(JSON.parse(text)) ? arrive() : socket.send(text)))
  })
  await page.reload()
  return { arrived, sent }
}

/** What axe finds serious or critical in our elements. */
export async function seriousViolations(page) {
  await page.evaluate(axe.source)
  // The app's tooltips fade in, and half-faded text would be measured.
  const { violations } = await page.evaluate(() =>
    window.axe.run({ include: ['.lf'], exclude: ['[role=tooltip]'] }),
  )
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`))
}
