/** The three ways to query a home, behind one set of methods. An export is read to its end and dropped. */
import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { execa } from 'execa'
import { runCommand } from '../scripts/seed.mjs'
import * as floors from './floors.mjs'
import { median, repeat, timed } from './sampling.mjs'

/**
 * @typedef {object} Interface
 * @property {(request: object) => Promise<object[]>} list
 * @property {(request: object) => Promise<object[]>} stats
 * @property {(format: string) => Promise<number>} export Gives the number of rows.
 * @property {() => Promise<number>} emptyCall The milliseconds of a call that does no work.
 */

/** The exit code of an export that left some ratings out, as `sft` does the negative ones. */
const DONE_WITH_REPORT = 3

const listsAndStats = (ratings) => ({
  list: async (request) => (await ratings.list(request)).ratings,
  stats: async (request) => (await ratings.stats(request)).groups,
})

function throughClass(ratings) {
  return {
    ...listsAndStats(ratings),
    async export(format) {
      for await (const { report } of ratings.export({ format })) if (report) return report.rows
    },
    emptyCall: async () => 0,
  }
}

function throughRemote(host) {
  const remote = host.remote.namespace('localFeedback')
  return {
    ...listsAndStats(remote),
    async export(format) {
      const handle = await remote.exportStart({ format })
      for (;;) {
        const { report } = await remote.exportNext(handle)
        if (report) return report.rows
      }
    },
    emptyCall: () => floors.roundTrip(host),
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
    emptyCall: async () =>
      median(await repeat(5, async () => (await timed(() => runCommand(host, '--version'))).ms)),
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
