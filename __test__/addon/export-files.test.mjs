import { describe, expect, test } from 'vitest'
import { parseLines } from '../support/cli.mjs'
import { collectExport, ratedHome } from '../support/rated-home.mjs'
import { SessionLog } from '../support/session-log.mjs'

describe('csv', () => {
  const csvOf = async (home) => (await collectExport(home.ratings.export({ format: 'csv' }))).text

  test('is RFC 4180 after a byte order mark, so that a spreadsheet reads Chinese', async () => {
    const home = ratedHome()
    const note = '他说"不对",\n然后;走了'
    const [{ version }] = await home.seed([
      { note, category: 'other', model: 'pro', workspace: '/代码', turn: 3, createdAt: '2027-01-31T09:30Z' },
    ])

    expect((await csvOf(home)).split('\r\n')).toEqual([
      '\uFEFFid,createdAt,updatedAt,rating,category,note,model,provider,workspace,sessionId,sessionCreatedAt,turn,messageId,version,request,answer,actions,steps,inputTokens,outputTokens,seconds,rater,correction',
      `"1","2027-01-31T09:30:00.000Z","2027-01-31T09:30:00.000Z","positive","other","他说""不对"",\n然后;走了","pro","","/代码","session","1970-01-01T00:00:00.000Z","3","answer-1","${version}","","","","","","","","",""`,
      '',
    ])
  })

  test('lets no text become a formula, whichever column holds it', async () => {
    const home = ratedHome()
    const formulas = ['=1+1', '+1', '-1', '@SUM(A1)', '\t=1', '\r=1', ' \n=1', '＝1']
    const columns = ['note', 'model', 'provider', 'workspace', 'sessionId', 'messageId']
    await home.seed(formulas.map((text) => Object.fromEntries(columns.map((column) => [column, text]))))

    const csv = await csvOf(home)
    for (const formula of formulas) {
      expect(csv).not.toContain(`"${formula}"`)
      expect(csv.split(`"'${formula}"`)).toHaveLength(columns.length + 1)
    }
  })
})

test("stock holds the session that has the log now, and reports its id's earlier owner", async () => {
  const home = ratedHome()
  const rate = (log) => home.rate(log, log.ask('Why?').answer('Because.'), 'positive')
  const earlier = await rate(new SessionLog({ id: 's', createdAt: 2 }))
  const current = await rate(new SessionLog({ id: 's', createdAt: 1 }))

  const { text, report } = await collectExport(home.ratings.export({ format: 'stock' }))
  expect(JSON.parse(text).tables.sessions.s.items).toMatchObject([{ version: current.version }])
  expect(report.skipped).toMatchObject([{ reason: 'other-lifecycle', examples: [{ id: earlier.id }] }])
})

describe('a long export', () => {
  const COUNT = 2500

  async function begun(signal) {
    const home = ratedHome()
    await home.seed(Array.from({ length: COUNT }, () => ({ note: 'long '.repeat(100) })))
    const chunks = home.service.ratings.export({ format: 'jsonl' }, signal)
    const { value: first } = await chunks.next()
    expect(first).toMatchObject({ total: COUNT })
    expect(first.done).toBeLessThan(COUNT)
    return { home, chunks, first }
  }

  test('holds up no put or delete, and is of the moment when it began', async () => {
    const { home, chunks, first } = await begun()
    const log = new SessionLog({ id: 'later' })
    await home.rate(log, log.ask('Why?').answer('Because.'), 'positive')
    expect(await home.ratings.delete({ id: COUNT })).toMatchObject({ ok: true })

    const { text, report } = await collectExport(chunks)
    expect(parseLines(first.text + text).at(-1).id).toBe(COUNT)
    expect(report).toEqual({ ratings: COUNT, rows: COUNT, skipped: [] })
  })

  test('rejects with the reason of its signal', async () => {
    const reading = new AbortController()
    const { chunks } = await begun(reading.signal)
    reading.abort()

    await expect(collectExport(chunks)).rejects.toBe(reading.signal.reason)
  })

  test('rejects when the service closes, so that half a file never passes for a whole one', async () => {
    const { home, chunks } = await begun()
    await home.service.close()

    await expect(collectExport(chunks)).rejects.toMatchObject({ code: 'closed' })
  })
})
