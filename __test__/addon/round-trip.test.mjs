import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseLines } from '../support/cli.mjs'
import { collectExport, ratedHome } from '../support/rated-home.mjs'
import { SessionLog } from '../support/session-log.mjs'

/** Each run starts a process or two, so there are few runs of many changes. */
const RUNS = { seed: 5, numRuns: 6, endOnFailure: true }

const AWKWARD = [...'"\\\n\r\t\0\x1b\x85\u2028\uFEFF {}错😀', '\n{', '"tables":{']
const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: 'binary', minLength: 1, maxLength: 1 })),
  minLength: 1,
  maxLength: 6,
})
/** The hosts accept ids that hold half a character, and tell them apart. */
const anyId = fc.tuple(anyText, fc.constantFrom('', '\ud800', '\udc00')).map((parts) => parts.join(''))
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined })

const anyAnswer = fc.record({
  session: fc.record({ id: anyId, createdAt: fc.nat(), cwd: anyText }),
  options: fc.record({ id: anyId, provider: anyText, model: anyText }),
})
const anyAnswers = fc.uniqueArray(anyAnswer, { minLength: 6, selector: ({ session }) => session.id })
const anyChanges = (at) =>
  fc.array(
    fc.record({
      answer: fc.nat(5),
      rating: fc.constantFrom('positive', 'negative'),
      note: optional(anyText.filter((note) => note.trim() !== '')),
      category: optional(fc.constantFrom('task-result', 'security-privacy-permission', 'other')),
      at,
    }),
    { minLength: 12, maxLength: 20 },
  )

async function machine(answers, changes) {
  const home = ratedHome()
  for (const { answer, rating, ...details } of changes) {
    const { session, options } = answers[answer]
    const log = new SessionLog(session)
    await home.rate(log, log.ask('Why?').answer('Because.', options), rating, details)
  }
  return home
}

const jsonl = async (home) => (await collectExport(home.ratings.export({ format: 'jsonl' }))).text

/** What the API shows of each rating, which does not depend on the export's being right. */
async function everythingIn(home) {
  const { ratings } = await home.ratings.list()
  const shown = await Promise.all(ratings.map(({ id }) => home.ratings.show({ id })))
  return new Map(
    shown.map(({ value }) => [value.sessionId, { ...value, id: undefined, exchange: undefined }]),
  )
}

test('export and import keep every field and every revision, even if the clock jumped about', async () => {
  const anyTime = fc.integer({ min: 0, max: 4e12 })
  const keepsAll = fc.property(anyAnswers, anyChanges(anyTime), async (answers, changes) => {
    const [source, copy] = [await machine(answers, changes), ratedHome()]
    const file = await jsonl(source)
    await copy.import(file)

    expect(await everythingIn(copy)).toEqual(await everythingIn(source))
    expect(await jsonl(copy)).toBe(file)
    expect(await source.import(file)).toMatchObject({ added: 0, updated: 0, deleted: 0 })
  })
  await fc.assert(keepsAll, RUNS)
})

const evenTime = fc.nat(1000).map((time) => time * 2)

test.each([
  ['at different times', evenTime, evenTime.map((time) => time + 1)],
  ['in the same millisecond', fc.nat(1), fc.nat(1)],
])('two machines that rated %s agree after each imports the other', async (_, ourTime, theirTime) => {
  const converges = async (answers, ourChanges, theirChanges) => {
    const homes = await Promise.all([ourChanges, theirChanges].map((each) => machine(answers, each)))
    const files = await Promise.all(homes.map(jsonl))
    await Promise.all([homes[0].import(files[1]), homes[1].import(files[0])])

    const [ours, theirs] = await Promise.all(homes.map(everythingIn))
    const withoutOrderOfHistory = (merged) =>
      new Set([...merged.values()].map((rating) => ({ ...rating, revisions: new Set(rating.revisions) })))
    expect(withoutOrderOfHistory(ours)).toEqual(withoutOrderOfHistory(theirs))
    for (const { sessionId, updatedAt, revisions } of files.flatMap(parseLines)) {
      expect(ours.get(sessionId).updatedAt).toBeGreaterThanOrEqual(updatedAt)
      expect(ours.get(sessionId).revisions).toEqual(expect.arrayContaining(revisions))
    }
  }
  await fc.assert(fc.property(anyAnswers, anyChanges(ourTime), anyChanges(theirTime), converges), RUNS)
})

test('an older export does not bring a deleted rating back', async () => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
  const { id } = await home.rate(log, log.ask('Why?').answer('Because.'), 'positive')
  const file = await jsonl(home)
  await home.ratings.delete({ id })

  expect(await home.import(file)).toMatchObject({ added: 0, unchanged: 1 })
  expect(await jsonl(home)).toBe('')
})
