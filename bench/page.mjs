/** `node bench/page.mjs [--host 0.2] [--runs 9]`: how soon the Ratings page shows rows, and what its bundle weighs. */
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { gzipSync } from 'node:zlib'
import { Host, launchBrowser, openApp } from '../rig/index.mjs'
import { seedConversation, seedRatings } from '../rig/seed.mjs'

const FEW = 100
const MANY = 100_000
const MINUTE_MS = 60_000

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]

/**
 * Medians, in milliseconds from the click on the sidebar entry, on one host that holds 100 ratings and then 100,000.
 * @param {{ generation?: '0.1' | '0.2', runs?: number }} [options]
 * @returns {Promise<{ generation: string, gzippedBytes: number, ratio: number,
 *   timings: { ratings: number, rowsMs: number, textMs: number, chartsMs: number }[] }>}
 *   `ratio` compares the two times to the first rows.
 */
export async function measurePage({ generation = '0.2', runs = 9 } = {}) {
  const host = await Host.start(generation)
  let browser
  try {
    browser = await launchBrowser()
    const turns = Array.from({ length: FEW }, (_, index) => [`Question ${index}`, `Answer ${index}`])
    const newest = await seedConversation(host, { title: 'Benchmark', turns })
    await seedRatings(host, newest.map(rated))
    const few = { ratings: FEW, ...(await timeOpenings(browser, host, runs)) }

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
    const many = { ratings: MANY, ...(await timeOpenings(browser, host, runs)) }

    const gzippedBytes = gzipSync(await readFile(join(host.home.installedPackage, 'dist/client.js'))).length
    return { generation, gzippedBytes, ratio: many.rowsMs / few.rowsMs, timings: [few, many] }
  } finally {
    await browser?.close()
    await host.dispose()
  }
}

function rated(target, age) {
  const rating = age % 3 === 0 ? { rating: 'negative', note: `Note ${age}` } : { rating: 'positive' }
  return { ...target, ...rating, createdAt: Date.now() - age * 5 * MINUTE_MS }
}

/** Each run loads the app afresh. One more comes first, unmeasured, to warm the host. */
async function timeOpenings(browser, host, runs) {
  const { context, page } = await openApp(browser, host)
  const samples = []
  for (let run = 0; run <= runs; run++) {
    await page.reload()
    const entry = page.getByRole('button', { name: 'Ratings', exact: true })
    await entry.click({ trial: true })
    await page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve)))
    samples.push(await entry.evaluate(clickAndTime))
  }
  await context.close()
  const of = (stage) => median(samples.slice(1).map((sample) => sample[stage]))
  return { rowsMs: of('rows'), textMs: of('text'), chartsMs: of('charts') }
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

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { host, runs } = parseArgs({ options: { host: { type: 'string' }, runs: { type: 'string' } } }).values
  console.log(await measurePage({ generation: host, runs: runs && Number(runs) }))
}
