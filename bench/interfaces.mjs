/** The three ways to query a home, behind one set of methods. An export is read to its end and dropped. */
import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { execa } from 'execa'
import { launchBrowser, openApp } from '../rig/index.mjs'
import { runCommand } from '../rig/seed.mjs'

/**
 * @typedef {object} Interface
 * @property {(request: object) => Promise<object[]>} list
 * @property {(request: object) => Promise<object[]>} stats
 * @property {(format: string) => Promise<number>} export Gives the number of rows.
 * @property {() => unknown} emptyCall Makes a call that does no work.
 */

/** The exit code of an export that left some ratings out, as `sft` does the negative ones. */
const DONE_WITH_REPORT = 3

const listsAndStats = (ratings) => ({
  list: async (request) => (await ratings.list(request)).ratings,
  stats: async (request) => (await ratings.stats(request)).groups,
})

async function rowsOf(chunks) {
  for await (const { report } of chunks) if (report) return report.rows
}

function throughClass(ratings) {
  return {
    ...listsAndStats(ratings),
    export: (format) => rowsOf(ratings.export({ format })),
    emptyCall: () => ratings.show({ id: Number.MAX_SAFE_INTEGER }),
  }
}

function throughRemote(host) {
  const remote = host.remote.namespace('localFeedback')
  return {
    ...listsAndStats(remote),
    export: (format) =>
      rowsOf(
        host.generation === '0.1'
          ? host.remote.pull({ format })
          : host.remote.stream('localFeedback/export', { format }),
      ),
    emptyCall: () => remote.settings({}),
  }
}

function flags({ filter, ...options }) {
  return Object.entries({ ...filter, ...options }).map(([name, value]) => {
    const flag = `--${name.replaceAll(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`
    return value === true ? flag : `${flag}=${value}`
  })
}

const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))

/** Runs an export by the command line, after `launcher`, and counts its rows without keeping them. */
export async function exportByCommand({ home }, format, launcher = [process.execPath]) {
  const [program, ...args] = [...launcher, join(home.installedPackage, 'dist/cli.js')]
  const command = execa(program, [...args, '--home', home.path, 'export', '--format', format], {
    buffer: { stdout: false },
    reject: false,
  })
  let rows = 0
  for await (const chunk of command.stdout) {
    for (let at = -1; (at = chunk.indexOf('\n', at + 1)) !== -1;) rows++
  }
  const { exitCode, stderr } = await command
  assert.ok(exitCode === 0 || exitCode === DONE_WITH_REPORT, stderr)
  return { rows, stderr }
}

function throughCommand(host) {
  const query = (name) => async (request) =>
    jsonLines((await runCommand(host, name, '--json', ...flags(request))).stdout)
  return {
    list: query('list'),
    stats: query('stats'),
    export: async (format) => (await exportByCommand(host, format)).rows,
    emptyCall: () => runCommand(host, '--version'),
  }
}

/**
 * Calls `use` with each interface by its name, and with the class's own `Ratings`, which runs in this process.
 * @param {(interfaces: Record<string, Interface>, ratings: import('../index.d.ts').Ratings) => Promise<unknown>} use
 */
export async function withInterfaces(host, use) {
  const { openRatings } = createRequire(import.meta.url)(host.home.installedPackage)
  const ratings = openRatings({ home: host.home.path })
  try {
    const interfaces = {
      class: throughClass(ratings),
      Remote: throughRemote(host),
      'command line': throughCommand(host),
    }
    return await use(interfaces, ratings)
  } finally {
    await ratings.close()
  }
}

/** Calls `use` with a function that downloads a format on the Ratings page, and gives its `ms` and its rows. */
export async function withDownloads(host, use) {
  const browser = await launchBrowser()
  try {
    const { page } = await openApp(browser, host)
    const button = (name) => page.getByRole('button', { name, exact: true })
    await button('Ratings').click()
    await button('Export').click()
    return await use(async (format) => {
      await page.getByRole('radio', { name: new RegExp(`${format}$`) }).check()
      const saving = page.waitForEvent('download')
      const result = await button('Download').evaluate(clickAndAwaitReport)
      await (await saving).delete()
      return result
    })
  } finally {
    await browser.close()
  }
}

/** Runs in the page, so that no round trip to the browser is counted. */
async function clickAndAwaitReport(button) {
  const status = button.form.querySelector('[role=status]')
  const start = performance.now()
  button.click()
  const report = await new Promise((resolve) => {
    const look = () => status.querySelector('.lf-alert') && resolve(status.textContent)
    new MutationObserver(look).observe(status, { childList: true, subtree: true })
  })
  return { ms: performance.now() - start, value: Number(report.match(/Rows written: (\d+)/)?.[1]) }
}
