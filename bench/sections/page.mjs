/** The web app in a browser: how soon the Ratings page fills, and how soon another process's change shows. */
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import {
  launchBrowser,
  openApp,
  runCommand,
  seedConversation,
  seedRatings,
  sendPrompt,
  unwrap,
} from '../../rig/index.mjs'
import { withHosts } from '../hosts.mjs'
import { count, figure, multiple, printTable } from '../report.mjs'
import { median, repeat, timed } from '../sampling.mjs'

const FEW = 100
const MANY = 100_000
const MINUTE_MS = 60_000

export async function page({ generation, size }) {
  const browser = await launchBrowser()
  await withHosts(generation, [{}], async (host) => {
    const runs = size(9, 3)
    printTable(`A delete by the command line, against one second, dsh ${generation} (ms)`, [
      multiple('until the thumb shows it', await timeOutsideChanges(browser, host, runs), [1000], 1),
    ])

    const turns = Array.from({ length: FEW }, (_, index) => [`Question ${index}`, `Answer ${index}`])
    const newest = await seedConversation(host, { title: 'Benchmark', turns })
    await seedRatings(host, newest.map(rated))
    const few = { Ratings: count(FEW), ...(await timeOpenings(browser, host, runs)) }

    // The first page is the same both times. The older ratings have no logs, which only their rows would read.
    const older = Array.from({ length: MANY - FEW }, (_, index) => ({
      ...newest[0],
      sessionId: `older-${Math.floor(index / 20)}`,
      messageId: `message-${index}`,
      model: `model-${index % 3}`,
    }))
    await seedRatings(
      host,
      older.map((target, index) => rated(target, FEW + index)),
    )
    const many = { Ratings: count(MANY), ...(await timeOpenings(browser, host, runs)) }

    const { length } = gzipSync(await readFile(join(host.home.installedPackage, 'dist/client.js')))
    const title = `The Ratings page, ${figure(length / 1000)} kB gzipped, dsh ${generation} (ms from the click)`
    printTable(title, [few, many])
  }).finally(() => browser.close())
}

/** The tab regains focus, as when one comes back from a terminal: dsh 0.1.0 has no other way to tell it. */
async function timeOutsideChanges(browser, host, runs) {
  const { context, page: tab } = await openApp(browser, host)
  const { sessionId, messageId } = await sendPrompt(tab, host, 'Hello')
  const shows = async (pressed) => {
    if (host.generation === '0.1') await tab.evaluate(() => window.dispatchEvent(new Event('focus')))
    await tab.waitForFunction(
      (wanted) => wanted === !!document.querySelector('.lf-thumb[aria-pressed=true]'),
      pressed,
    )
  }
  const samples = await repeat(runs, async () => {
    unwrap(await host.feedback.put({ sessionId, messageId, rating: 'positive', ifVersion: null }))
    await shows(true)
    const [{ id }] = (await host.remote.call('localFeedback/list', {})).ratings
    await runCommand(host, 'delete', String(id))
    return (await timed(() => shows(false))).ms
  })
  await context.close()
  return samples
}

function rated(target, age) {
  const rating = age % 3 === 0 ? { rating: 'negative', note: `Note ${age}` } : { rating: 'positive' }
  return { ...target, ...rating, createdAt: Date.now() - age * 5 * MINUTE_MS }
}

/** Each run loads the app afresh. One more comes first, unmeasured, to warm the host. */
async function timeOpenings(browser, host, runs) {
  const { context, page: tab } = await openApp(browser, host)
  const samples = []
  for (let run = 0; run <= runs; run++) {
    await tab.reload()
    const entry = tab.getByRole('button', { name: 'Ratings', exact: true })
    await entry.click({ trial: true })
    await tab.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve)))
    samples.push(await entry.evaluate(clickAndTime))
  }
  await context.close()
  const of = (stage) => figure(median(samples.slice(1).map((sample) => sample[stage])))
  return { Rows: of('rows'), 'Their text': of('text'), Charts: of('charts') }
}

/** Runs in the page, so that no round trip to the browser is counted. */
async function clickAndTime(entry) {
  const start = performance.now()
  const shown = async (selector) => {
    while (!document.querySelector(selector)) {
      if (performance.now() - start > 60_000) throw new Error(`The page never showed ${selector}.`)
      await new Promise(requestAnimationFrame)
    }
    return performance.now() - start
  }
  entry.click()
  return {
    rows: await shown('li.lf-row'),
    text: await shown('.lf-question'),
    charts: await shown('.lf-timeline'),
  }
}
