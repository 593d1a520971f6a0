import { randomBytes } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { assistant, dataset, run, said } from '../../support/datasets.mjs'
import { collectExport, ratedHome } from '../../support/rated-home.mjs'
import { SessionLog } from '../../support/session-log.mjs'

async function rate(home, log, messageId, fields) {
  home.save(log)
  expect(await home.ratings.rate({ sessionId: log.id, messageId, ...fields })).toMatchObject({ ok: true })
}

/** The texts under the loss in each format, with a sign in `kto`. */
async function learnt(home, options) {
  const [sft, kto, dpo] = await Promise.all(['sft', 'kto', 'dpo'].map((it) => dataset(home, it, options)))
  return {
    sft: sft.rows.flatMap(({ messages }) => said(messages.filter(({ weight }) => weight))),
    kto: kto.rows.map(({ completion, label }) => `${label ? '+' : '-'}${said(completion)}`),
    dpo: dpo.rows.map(({ chosen, rejected }) => `${said(chosen)} > ${said(rejected)}`),
  }
}

function wrongTurn() {
  const log = new SessionLog({ id: 's' }).ask('2 + 2?')
  run(log, 'guess')
  return { home: ratedHome(), log, answer: log.answer('5') }
}

describe('a correction', () => {
  test('alone is the target, after the steps that led to the answer', async () => {
    const { home, log, answer } = wrongTurn()
    await rate(home, log, answer, { rating: 'negative', correction: '4' })

    expect(await learnt(home)).toEqual({ sft: ['4'], kto: ['-guess', '-5', '+4'], dpo: ['4 > 5'] })
    const { rows, leftOut } = await dataset(home, 'dpo', { metadata: true })
    expect([said(rows[0].prompt), leftOut]).toEqual([['2 + 2?', 'guess', 'guess ran'], {}])
    expect(rows[0].metadata).toMatchObject({ chosen: { stepIds: [] }, rejected: { stepIds: [answer] } })
    expect((await dataset(home, 'sft')).leftOut).toEqual({})
  })

  test.each([
    [
      'while the rating is positive',
      'positive',
      '4',
      { sft: ['guess', '5'], kto: ['+guess', '+5'], dpo: [] },
    ],
    ['if it changes nothing', 'negative', '5\n', { sft: [], kto: ['-guess', '-5'], dpo: [] }],
  ])('is not used %s', async (_, rating, correction, expected) => {
    const { home, log, answer } = wrongTurn()
    await rate(home, log, answer, { rating, correction })
    expect(await learnt(home)).toEqual(expected)
  })

  test('of an answer that was cut off is learnt from, and the answer is not', async () => {
    const { home, log, answer } = wrongTurn()
    await rate(home, log.end('max-tokens'), answer, { rating: 'negative', correction: '4' })
    expect(await learnt(home)).toEqual({ sft: ['4'], kto: ['+4'], dpo: [] })
  })

  test("on a fork's copy is used once, and not if another copy is liked", async () => {
    const { home, log, answer } = wrongTurn()
    await rate(home, log, answer, { rating: 'negative' })
    for (const id of ['t', 'u'])
      await rate(home, log.fork(id), answer, { rating: 'negative', correction: '4' })
    expect(await learnt(home)).toEqual({ sft: ['4'], kto: ['-guess', '-5', '+4'], dpo: ['4 > 5'] })

    await rate(home, log, answer, { rating: 'positive' })
    expect(await learnt(home)).toEqual({ sft: [], kto: [], dpo: [] })
  })

  test.each(['sft', 'kto', 'dpo', 'csv'])(
    'is redacted in %s, and so is what it gives away',
    async (format) => {
      const [home, log, password] = [
        ratedHome(),
        new SessionLog({ id: 's' }),
        `p${randomBytes(6).toString('hex')}9`,
      ]
      const answer = log.ask(`Store ${password}.`).answer('Where?')
      await rate(home, log, answer, { rating: 'negative', correction: `DB_PASSWORD=${password}` })

      const { text } = await collectExport(home.ratings.export({ format }))
      expect(text).toContain('DB_PASSWORD=<PASSWORD_1>')
      expect(text).not.toContain(password)
    },
  )
})

describe('with several raters', () => {
  async function ratedBy(raters) {
    const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
    const answer = log.ask('2 + 2?').answer('5')
    for (const [rater, rating] of Object.entries(raters)) await rate(home, log, answer, { rater, rating })
    return home
  }

  test("the owner's verdict is the label, and only the choice of a rater gets round it", async () => {
    const home = await ratedBy({ ada: 'positive', ci: 'positive', '': 'negative' })

    expect((await learnt(home)).kto).toEqual(['-5'])
    expect((await learnt(home, { filter: { rating: 'positive' } })).kto).toEqual([])
    expect((await learnt(home, { filter: { rater: 'ci' } })).kto).toEqual(['+5'])
  })

  test('a majority gives one row, and a tie is reported', async () => {
    const home = await ratedBy({ ada: 'positive', bo: 'negative', ci: 'positive' })
    expect(await dataset(home, 'kto')).toMatchObject({
      rows: [{ completion: [assistant('5')], label: true }],
    })

    const tied = await ratedBy({ ada: 'positive', ci: 'negative' })
    const { report } = await collectExport(tied.ratings.export({ format: 'kto' }))
    expect(report).toMatchObject({ rows: 0, ties: 1 })
  })

  test('csv has each rating, with its rater', async () => {
    const home = await ratedBy({ ada: 'positive', '': 'negative' })
    const { text } = await collectExport(home.ratings.export({ format: 'csv' }))
    expect(
      text
        .split('\r\n')
        .slice(1, 3)
        .map((row) => row.split(',').at(-2)),
    ).toEqual(['"ada"', '""'])
  })
})
