import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { cliJson } from '../support/cli.mjs'
import { fingerprint } from '../support/files.mjs'
import { HOST_READS } from '../support/host-reads.mjs'
import { GENERATIONS, Host, hostForTest } from '../support/hosts.mjs'
import { sidecarPath } from '../support/stock.mjs'
import { AS_STOCK, copyOfHome, itemsOf, listsOf, rate, unrate, useStock } from './import/stock-home.mjs'
import { pathOfLog, withBitFlipped } from './reader/log.mjs'

const plugin = (name) => join(import.meta.dirname, 'plugins', `${name}.mjs`)

/** For each generation, a stopped stock host and what it listed. */
const stock = {}

beforeAll(() =>
  Promise.all(
    GENERATIONS.map(async (generation) => {
      const host = await Host.start(generation, { stock: true })
      stock[generation] = { host }
      stock[generation].lists = await useStock(host)
      await host.stop()
    }),
  ),
)
afterAll(() => Promise.all(Object.values(stock).map(({ host }) => host.dispose())))

const homeOf = (writer, opener = writer) => copyOfHome(stock[writer].host.home, opener)
const listsLike = (host, lists) => listsOf(host, Object.keys(lists))

function sources(home) {
  const sidecar = existsSync(sidecarPath(home)) && readFileSync(sidecarPath(home), 'utf8')
  return { logs: fingerprint(home.sessions), sidecar }
}

test.each(GENERATIONS)(
  'stock dsh %s has edits, a rating made again, a reused id and a fork to import',
  (name) => {
    const notes = Object.values(stock[name].lists).map((items) => items.map(({ note }) => note))

    expect(notes).toEqual([
      [' 第二行\n有错误 🙃 ', undefined, undefined],
      [],
      [],
      ['In the parent.'],
      ['In the fork.'],
    ])
  },
)

describe.each([
  ['0.1', '0.1'],
  ['0.2', '0.2'],
  ['0.1.5', '0.1.5'],
  ['0.1', '0.1.5'],
  ['0.1', '0.2'],
  ['0.1.5', '0.2'],
])('a home of stock dsh %s, opened by dsh %s,', (writer, opener) => {
  test.each([true, false])(
    'lists the same from the first call, and is not changed (directRead: %s)',
    async (directRead) => {
      const { lists } = stock[writer]
      const home = await homeOf(writer, opener)
      const before = sources(home)
      const host = await hostForTest(opener, { home, config: { directRead } })

      expect(await listsLike(host, lists)).toEqual(lists)

      await host.stop()
      expect(host.output).not.toContain('not imported')
      expect(sources(home)).toEqual(before)
    },
  )
})

test.each([
  ['0.1', true],
  ['0.1.5', true],
  ['0.2', true],
  ['0.2', false],
])(
  'dsh %s imports sessions that nobody opens, and reads no unchanged log after a restart (directRead: %s)',
  async (generation, directRead) => {
    const { lists } = stock[generation]
    const home = await homeOf(generation)
    const host = await hostForTest(generation, {
      home,
      config: { directRead },
      plugins: [plugin('count-reads')],
    })
    const imported = async () => {
      const { ratings } = await host.remote.namespace('localFeedback').list({})
      return new Set(ratings.filter(({ model }) => model).map(({ version }) => version))
    }
    const versions = Object.values(lists).flatMap((items) => items.map(({ version }) => version))

    await expect.poll(imported).toEqual(new Set(versions))
    expect(await listsLike(host, lists)).toEqual(lists)

    await host.restart()
    expect(await listsLike(host, lists)).toEqual(lists)
    for (const id of Object.keys(lists)) expect(await host.runExport(HOST_READS, 'readsOf', id), id).toBe(0)
  },
)

test.each(GENERATIONS)(
  'on dsh %s, what was changed here stays changed, and what stock stored while we were away is picked up',
  async (generation) => {
    const host = await hostForTest(generation, { home: await homeOf(generation) })
    const [third] = await itemsOf(host, 'busy')
    await unrate(host, 'busy', third)
    const editedHere = await rate(host, 'busy', 'second', { note: 'Edited here.' })
    await rate(host, 'busy', 'first', { note: 'Edited here, but earlier.' })

    await host.restart({ patches: AS_STOCK })
    const editedThere = await rate(host, 'busy', 'first', { note: 'Edited with stock.' })
    const addedThere = await rate(host, 'busy', 'fifth')

    await host.restart({ patches: [] })
    expect(await itemsOf(host, 'busy')).toEqual([editedHere, editedThere, addedThere])
    // The background pass may not have reached the other sessions yet.
    await listsLike(host, stock[generation].lists)
    expect(await cliJson(host.home, ['import'])).toMatchObject([
      { added: 0, updated: 0, deleted: 0, skipped: 0 },
    ])
  },
)

test('a bad row of the sidecar is named, the rest is imported, and it follows once it is mended', async () => {
  const { lists } = stock['0.1']
  const home = await homeOf('0.1')
  const sound = readFileSync(sidecarPath(home), 'utf8')
  const sidecar = JSON.parse(sound)
  sidecar.tables.sessions.busy.items[2].rating = 'lukewarm'
  writeFileSync(sidecarPath(home), JSON.stringify(sidecar))
  const host = await hostForTest('0.1', { home })

  expect(await listsLike(host, lists)).toEqual({ ...lists, busy: lists.busy.slice(0, 2) })
  await expect
    .poll(() => host.output)
    .toMatch(/not imported.*message_feedback\.json, session busy, item 3.*rating/)

  writeFileSync(sidecarPath(home), sound)
  expect(await listsLike(host, lists)).toEqual(lists)
})

test('dsh 0.1 boots on a sidecar that was cut short, and lists the sessions before the cut', async () => {
  const home = await homeOf('0.1')
  const sound = readFileSync(sidecarPath(home), 'utf8')
  writeFileSync(sidecarPath(home), sound.slice(0, sound.indexOf('In the parent.')))
  const host = await hostForTest('0.1', { home })

  expect(await itemsOf(host, 'busy')).toEqual(stock['0.1'].lists.busy)
  await expect.poll(() => host.output).toMatch(/not imported.*message_feedback\.json/)
})

test('an unreadable log is named, the rest is imported, and it follows once it is mended', async () => {
  const { busy, ...others } = stock['0.2'].lists
  const home = await homeOf('0.2')
  const path = await pathOfLog(home, 'busy')
  const sound = readFileSync(path)
  writeFileSync(path, withBitFlipped(sound, sound.length - 1))
  const host = await hostForTest('0.2', { home })

  await expect.poll(() => host.output).toMatch(/not imported.*session busy/)
  expect(await listsLike(host, others)).toEqual(others)

  writeFileSync(path, sound)
  expect(await itemsOf(host, 'busy')).toEqual(busy)
})

test('ratings that dsh 0.1 kept in another storage back end are imported', async () => {
  const routed = { id: 'storage-domain', config: { backend: 'json', routes: { message_feedback: 'ledger' } } }
  const host = await hostForTest('0.1', {
    plugins: [plugin('ledger-storage')],
    patches: [routed, ...AS_STOCK],
  })
  const lists = await useStock(host)
  expect(existsSync(sidecarPath(host.home))).toBe(false)

  await host.restart({ patches: [routed] })

  expect(await listsLike(host, lists)).toEqual(lists)
})

test('after `export --format stock`, dsh 0.1’s stock plugin lists what we did, but for categories', async () => {
  const host = await hostForTest('0.1', { home: await homeOf('0.1') })
  await unrate(host, 'busy', (await itemsOf(host, 'busy'))[0])
  await rate(host, 'busy', 'second', { note: '"Quoted"\n\0 and 中文', category: 'other' })
  await rate(host, 'reused', 'fifth')
  const ours = await listsLike(host, stock['0.1'].lists)
  await host.stop()

  await cliJson(host.home, ['export', '--format', 'stock', '--output', sidecarPath(host.home)])
  await host.boot({ patches: AS_STOCK })

  delete ours.busy[0].category
  expect(await listsLike(host, ours)).toEqual(ours)
})
