/** Pages, search and stats on a large store, and what they cost a put. */
import assert from 'node:assert/strict'
import { GROUPINGS, openBare } from '../bare-sql.mjs'
import { SEARCHES, seededStore } from '../fixtures/stores.mjs'
import { withHosts } from '../hosts.mjs'
import { withInterfaces } from '../interfaces.mjs'
import { putsDuring } from '../meanwhile.mjs'
import { count, multiple, printTable } from '../report.mjs'
import { forEachOf, interleave, timed } from '../sampling.mjs'

const FEW = 1000
const PAGE = 50
/** A scan that ends this soon is sampled as often as a page. */
const QUICK_MS = 50
const IN_UTC = { timeZone: 'UTC' }

/** A page of these should cost the same in a store of any size. */
const COMMON_FILTERS = {
  'no filter': {},
  rating: { rating: 'negative' },
  category: { category: 'task-result' },
  model: { model: 'model-1' },
  provider: { provider: 'provider-2' },
  workspace: { workspace: '/projects/project-3' },
  'has note': { hasNote: true },
  since: { since: '2026-07-01' },
  until: { until: '2026-07-01' },
  'model and rating': { model: 'model-1', rating: 'negative' },
}

/** These may walk much of an index, as the plain statement does. */
const RARE_FILTERS = {
  'provider, has note and dates': {
    provider: 'provider-0',
    hasNote: true,
    since: '2026-03-01',
    until: '2026-09-30',
  },
  'workspace, category and rating': {
    workspace: '/projects/project-3',
    category: 'task-result',
    rating: 'positive',
  },
  'provider, category, rating and has note': {
    provider: 'provider-1',
    category: 'other',
    rating: 'negative',
    hasNote: true,
  },
  'workspace and model that met long ago': { workspace: '/projects/project-0', model: 'retired' },
  'search in a model used long ago': { model: 'retired', search: SEARCHES.common },
  'workspace and model that never meet': { workspace: '/projects/project-1', model: 'retired' },
  'model and provider that never meet': { model: 'model-1', provider: 'provider-2' },
}

/** The requests for one store. The session and the cursor come from its oldest tenth. */
async function pageRequests(ratings) {
  const deep = await ratings.list({ filter: { until: '2026-02-05', ...IN_UTC }, limit: 1 })
  const filters = { ...COMMON_FILTERS, session: { session: deep.ratings[0].sessionId }, ...RARE_FILTERS }
  return { ...(await forEachOf(filters, (filter) => ({ filter }))), 'deep cursor': { cursor: deep.next } }
}

/** Times a query, and checks that it gives `expected` rows. */
async function timeQuery(query, expected) {
  const { ms, value } = await timed(query)
  assert.equal(value.length, expected)
  return ms
}

async function pageRows(stores, way, rounds) {
  const rows = await forEachOf(stores.few.requests, async (fewRequest, work) => {
    // Both stores are asked for as many rows as the small one has.
    const { length } = await stores.few.interfaces.class.list({ ...fewRequest, limit: PAGE })
    const { few, many } = await interleave(rounds, stores, ({ interfaces, requests }) =>
      timeQuery(() => interfaces[way].list({ ...requests[work], limit: length || PAGE }), length),
    )
    return multiple(`${work} (${length} rows)`, many, few, work in RARE_FILTERS ? undefined : 3)
  })
  return Object.values(rows)
}

const pageOf = (filter) => (source) => source.list({ filter: { ...filter, ...IN_UTC }, limit: PAGE })
const searchFor = (search, filter) => pageOf({ ...filter, search })
const statsBy = (by, filter) => (source) => source.stats({ by, filter: { ...filter, ...IN_UTC } })

const SCANS = Object.fromEntries([
  ...Object.entries(SEARCHES).map(([kind, word]) => [`search, ${kind}`, searchFor(word)]),
  ...Object.keys(GROUPINGS).map((by) => [`stats by ${by}`, statsBy(by)]),
  ['search, rare, in one model', searchFor(SEARCHES.rare, { model: 'model-0' })],
  ['search, absent, in one workspace', searchFor(SEARCHES.absent, { workspace: '/projects/project-0' })],
  ['stats by day, of one model', statsBy('day', { model: 'model-0' })],
  ['stats by workspace, of one provider', statsBy('workspace', { provider: 'provider-0' })],
  ['stats by model, of a search', statsBy('model', { search: SEARCHES.common })],
])

async function printAgainstBare(title, scans, goal, { interfaces, store, rounds, slowRounds }) {
  const bare = openBare(store)
  const samples = await forEachOf(scans, async (scan) => {
    const { ms, value } = await timed(() => scan(bare))
    const time = (source) => timeQuery(() => scan(source), value.length)
    return forEachOf(interfaces, (source, way) =>
      interleave(
        ms < QUICK_MS ? rounds[way] : slowRounds,
        {
          floor: async () => (await time(bare)) + (await timed(source.emptyCall)).ms,
          ours: () => time(source),
        },
        (sample) => sample(),
      ),
    )
  }).finally(bare.close)

  for (const way of Object.keys(interfaces)) {
    printTable(
      `${title}, against the bare SQL, by the ${way} (ms)`,
      Object.entries(samples).map(([work, of]) => multiple(work, of[way].ours, of[way].floor, goal)),
    )
  }
}

export async function queries({ generation, size }) {
  const ratings = size(1_000_000, 100_000)
  const setups = [{ store: await seededStore(FEW) }, { store: await seededStore(ratings) }]
  const among = `among ${count(ratings)} ratings`

  async function measure(host, stores) {
    const rounds = { class: size(51, 11), Remote: size(31, 7), 'command line': size(3, 1) }
    for (const [way, times] of Object.entries(rounds)) {
      const rows = await pageRows(stores, way, times)
      printTable(`A page ${among}, against ${count(FEW)}, by the ${way} (ms)`, rows)
    }
    const { interfaces } = stores.many
    const setting = { interfaces, store: setups[1].store, rounds, slowRounds: size(3, 1) }
    const pages = await forEachOf({ ...COMMON_FILTERS, ...RARE_FILTERS }, pageOf)
    await printAgainstBare(`A page ${among}`, pages, 1.5, setting)
    await printAgainstBare(`Search and stats ${among}`, SCANS, 2, setting)
    const loads = { 'a search': searchFor(SEARCHES.absent), stats: statsBy('model') }
    const rows = await putsDuring(host, loads, interfaces, size(3, 1))
    printTable(`A put ${among}, against one with nothing else running (ms)`, rows)
  }

  const withStore = (host, use) =>
    withInterfaces(host, async (interfaces, all) => use({ interfaces, requests: await pageRequests(all) }))
  await withHosts(generation, setups, (withFew, withMany) =>
    withStore(withFew, (few) => withStore(withMany, (many) => measure(withMany, { few, many }))),
  )
}
