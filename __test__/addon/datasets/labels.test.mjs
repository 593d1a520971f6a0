import { describe, expect, test } from 'vitest'
import { unwrap } from '../../../rig/remote.mjs'
import { dataset, fromFiles, run, said } from '../../support/datasets.mjs'
import { ratedHome } from '../../support/rated-home.mjs'
import { SessionLog } from '../../support/session-log.mjs'

const labels = ({ rows }) => rows.map(({ completion, label }) => `${label ? '+' : '-'}${said(completion)}`)
const trained = ({ rows }) => rows.map(({ messages }) => said(messages.filter(({ weight }) => weight)))

function withSteps() {
  const log = new SessionLog({ id: 'parent' }).ask('Go.')
  const steps = { a: run(log, 'a'), b: run(log, 'b'), c: run(log, 'c'), d: log.answer('d') }
  return { home: ratedHome(), log, steps }
}

test('a step belongs to the first rating at or after it, even one that is filtered out', async () => {
  const { home, log, steps } = withSteps()
  await home.rate(log, steps.d, 'positive')
  await home.rate(log, steps.b, 'negative')

  expect(labels(await dataset(home, 'kto'))).toEqual(['+c', '+d', '-a', '-b'])
  expect(labels(await dataset(home, 'kto', { filter: { rating: 'positive' } }))).toEqual(['+c', '+d'])
  expect(trained(await dataset(home, 'sft'))).toEqual([['c', 'd']])
})

describe('forks', () => {
  test.each(['kto', 'sft'])(
    'an answer liked in a session and in its fork gives its %s rows once',
    async (format) => {
      const { home, log, steps } = withSteps()
      await home.rate(log, steps.d, 'positive')
      const alone = await dataset(home, format)
      const copy = await home.rate(log.fork('fork'), steps.d, 'positive')

      expect(await dataset(home, format)).toEqual({ rows: alone.rows, leftOut: { duplicate: [copy.id] } })
      expect(await dataset(home, format, { filter: { session: 'fork' } })).toEqual(alone)
    },
  )

  test.each(['kto', 'sft', 'dpo'])('opposite ratings of one answer are reported by %s', async (format) => {
    const { home, log, steps } = withSteps()
    await home.rate(log, steps.d, 'positive')
    await home.rate(log.fork('fork'), steps.d, 'negative')

    const { rows, leftOut } = await dataset(home, format)
    expect([rows, leftOut.contradictory.toSorted()]).toEqual([[], [1, 2]])
    const liked = await dataset(home, format, { filter: { rating: 'positive' } })
    expect(liked).toEqual({ rows: [], leftOut: { contradictory: [1] } })
  })

  test('a step that different ratings label both ways gives no row, even across a fork that is gone', async () => {
    const { home, log, steps } = withSteps()
    await home.rate(log, steps.d, 'positive')
    await home.rate(log.fork('gone').fork('fork'), steps.b, 'negative')

    const kto = await dataset(home, 'kto')
    expect(kto).toMatchObject({ leftOut: { contradictory: [2] }, partial: { contradictory: [1] } })
    expect([labels(kto), trained(await dataset(home, 'sft'))]).toEqual([['+c', '+d'], [['c', 'd']]])
  })

  test('a step that different ratings like is learnt from once', async () => {
    const { home, log, steps } = withSteps()
    await home.rate(log.fork('fork'), steps.b, 'positive')
    await home.rate(log, steps.d, 'positive')

    expect(labels(await dataset(home, 'kto'))).toEqual(['+a', '+b', '+c', '+d'])
  })

  test('the owner’s rating of a copy overrules another rater’s of the original, correction and all', async () => {
    const { home, log, steps } = withSteps()
    home.save(log)
    const complaint = { rater: 'ci', rating: 'negative', correction: 'e' }
    unwrap(await home.ratings.rate({ sessionId: log.id, messageId: steps.d, ...complaint }))
    await home.rate(log.fork('fork'), steps.d, 'positive')

    const kto = await dataset(home, 'kto')
    expect([labels(kto), kto.leftOut]).toEqual([['+a', '+b', '+c', '+d'], { duplicate: [1] }])
    expect((await dataset(home, 'kto', { filter: { rating: 'negative' } })).rows).toEqual([])
    const theirs = await dataset(home, 'kto', { filter: { rater: 'ci' } })
    expect(labels(theirs)).toEqual(['-a', '-b', '-c', '-d', '+e'])
  })

  test('sessions that share a message id but not its conversation each give a row', async () => {
    const home = ratedHome()
    for (const log of [new SessionLog({ id: 'a' }), new SessionLog({ id: 'b' })]) {
      await home.rate(log, log.ask(`Who is ${log.id}?`).answer('Me.', { id: 'same' }), 'positive')
    }
    expect((await dataset(home, 'kto')).rows).toHaveLength(2)
  })
})

test('`split` is about nine to one, keeps forks together and is not moved by new ratings', async () => {
  const home = ratedHome()
  const families = Array.from({ length: 100 }, (_, index) => {
    const root = new SessionLog({ id: `${index}-root` })
    const blank = root.fork(`${index}-blank`)
    root.ask('Hello').answer('Hi', { id: 'first' })
    // The log between the root and this fork is never saved.
    return [root, blank, root.fork(`${index}-lost`).fork(`${index}-far`)]
  })
  const ratings = families.flat().map((log) => {
    const messageId = log.ask('Go.').answer('Done.')
    home.save(log)
    return { sessionId: log.id, sessionCreatedAt: 1, workspace: '/project', messageId }
  })
  const sessions = async (split) => {
    const { rows } = await fromFiles(home, 'kto', { split, metadata: true })
    return rows.map(({ metadata }) => metadata.sessionId).toSorted()
  }

  await home.seed(ratings.filter(({ sessionId }) => sessionId.endsWith('far')))
  const early = await sessions('validation')
  await home.seed(ratings.filter(({ sessionId }) => !sessionId.endsWith('far')))
  const [train, validation] = [await sessions('train'), await sessions('validation')]

  expect(early.length).toBeGreaterThan(4)
  expect(early.length).toBeLessThan(18)
  const kin = early.flatMap((id) => ['blank', 'far', 'root'].map((name) => id.replace('far', name)))
  expect(validation).toEqual(kin)
  expect([...train, ...validation].toSorted()).toEqual(ratings.map(({ sessionId }) => sessionId).toSorted())
})
