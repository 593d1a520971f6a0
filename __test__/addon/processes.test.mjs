import { describe, expect, test } from 'vitest'
import { cliJson } from '../support/cli.mjs'
import { writeAnswers } from '../support/log-files.mjs'
import { processForTest, runSql } from '../support/processes.mjs'
import { scratchHome } from '../support/scratch.mjs'
import { stockItem, stockPut, writeSidecar } from '../support/stock.mjs'

const PROCESSES = 8

// `INCREMENTS=10000` runs the full race, which takes minutes on two cores.
describe.each([
  { journalMode: 'wal', increments: Number(process.env.INCREMENTS ?? 1000) },
  { journalMode: 'delete', increments: 200 },
])('with journal mode $journalMode', ({ journalMode, increments }) => {
  test(
    `eight processes race to create the database, import, and count to ${increments}, and lose nothing`,
    { timeout: 600_000 },
    async () => {
      const home = scratchHome()
      const [counter] = writeAnswers(home, 'counter', 1)
      const inSidecar = writeAnswers(home, 'from-0.1', 500).map(({ messageId }) => stockItem(messageId))
      writeSidecar(home, [{ id: 'from-0.1', items: inSidecar }])
      const inLog = stockItem('answer-1', { note: 'Logged.' })
      const events = [stockPut('from-0.2', inLog)]
      writeAnswers(home, 'from-0.2', 1, { events })
      const services = await Promise.all(
        Array.from({ length: PROCESSES }, () => processForTest(home, { journalMode })),
      )

      const counted = await Promise.all(
        services.map(async (service) => {
          const firstLists = await Promise.all([service.items('from-0.1'), service.items('from-0.2')])
          expect(firstLists).toEqual([inSidecar, [inLog]])
          return service.call('increment', { ...counter, times: increments / PROCESSES })
        }),
      )

      expect(counted.flat().toSorted((a, b) => a - b)).toEqual(
        Array.from({ length: increments }, (_, index) => index + 1),
      )
      expect(await services[0].items('counter')).toMatchObject([{ note: String(increments) }])
      await Promise.all(services.map((service) => service.close()))
      expect(await cliJson(home, ['check'])).toMatchObject([{ ratings: 502, damage: [] }])
      expect(await runSql(home.database, 'SELECT count(version) FROM revisions')).toEqual([
        [501 + increments],
      ])
      expect(await runSql(home.database, 'PRAGMA journal_mode')).toEqual([[journalMode]])
    },
  )
})

test('after a delete from outside, a put with the old version conflicts, and its retry succeeds', async () => {
  const home = scratchHome()
  const [target] = writeAnswers(home, 'session', 1)
  const service = await processForTest(home)
  const { version } = await service.rate(target)
  const [{ id }] = await cliJson(home, ['list'])

  await cliJson(home, ['delete', String(id)])

  expect(await service.call('put', { ...target, rating: 'negative', ifVersion: version })).toEqual({
    ok: false,
    error: { code: 'version-conflict', current: null },
  })
  const retried = await service.rate({ ...target, rating: 'negative' })
  expect(await service.items('session')).toEqual([retried])
})
