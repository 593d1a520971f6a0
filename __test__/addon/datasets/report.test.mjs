import { appendFileSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { cli } from '../../support/cli.mjs'
import { assistant, fromFiles, said, summary, user } from '../../support/datasets.mjs'
import { collectExport, ratedHome } from '../../support/rated-home.mjs'
import { SessionLog } from '../../support/session-log.mjs'

describe('the report', () => {
  test('gives the reason for each rating that has no row, and the others are exported', async () => {
    const home = ratedHome()
    const rated = async (id, rating = 'positive') => {
      const log = new SessionLog({ id })
      return { log, ...(await home.rate(log, log.ask('Why?').answer(id), rating)) }
    }
    const [lost, reused, damaged, torn, rewritten, disliked] = [
      await rated('lost'),
      await rated('reused'),
      await rated('damaged'),
      await rated('torn'),
      await rated('rewritten'),
      await rated('disliked', 'negative'),
    ]
    await rated('sound')
    home.lose(lost.log)
    home.save(new SessionLog({ id: 'reused', createdAt: 2 }))
    writeFileSync(home.save(damaged.log), 'not a log\n')
    appendFileSync(home.save(new SessionLog({ id: 'torn' })), '{"type":"turn/st')
    home.save(new SessionLog({ id: 'rewritten' }))

    const file = await collectExport(home.ratings.export({ format: 'sft' }))
    expect(file.report.ratings).toBe(7)
    expect(summary(file)).toEqual({
      rows: [{ messages: [user('Why?'), assistant('sound', { weight: 1 })] }],
      leftOut: {
        'log-missing': [lost.id, reused.id],
        'log-unreadable': [damaged.id, torn.id],
        'message-missing': [rewritten.id],
        negative: [disliked.id],
      },
    })
  })

  test('counts all that were left out, and names the first 20', async () => {
    const home = ratedHome()
    await home.seed(Array.from({ length: 25 }, () => ({})))

    const { report } = await collectExport(home.ratings.export({ format: 'kto' }))
    expect(report).toMatchObject({ ratings: 25, rows: 0, skipped: [{ reason: 'log-missing', count: 25 }] })
    expect(report.skipped[0].examples).toHaveLength(20)
  })
})

test.each(['kto', 'sft', 'dpo'])(
  '%s asks the host for a log twice, to find its forks and for its rows, however its ratings are spread',
  async (format) => {
    const [home, logs] = [ratedHome(), [new SessionLog({ id: 'a' }), new SessionLog({ id: 'b' })]]
    for (const log of [...logs, ...logs, ...logs]) await home.rate(log, log.ask('?').answer('!'), 'positive')
    home.hostReads.length = 0

    await collectExport(home.service.ratings.export({ format }))
    expect(home.hostReads.map(({ sessionId }) => sessionId)).toEqual(['a', 'b', 'a', 'b'])
  },
)

test.each([
  ['a line that is no event', 'not JSON\n'],
  ['a torn record', '{"type":"turn/st'],
])('%s costs no rating before it', async (_, damage) => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
  await home.rate(log, log.ask('One?').answer('1'), 'positive')
  const sound = log.events.length
  const later = await home.rate(log, log.ask('Two?').answer('2'), 'positive')
  log.events.length = sound
  appendFileSync(home.save(log), damage)

  const { rows, leftOut } = await fromFiles(home, 'sft')
  expect(rows.map(({ messages }) => said(messages))).toEqual([['One?', '1']])
  expect(leftOut).toEqual({ 'log-unreadable': [later.id] })
})

test('the command line gives lengths, removals and lost steps, and never a removed value', async () => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
  log.ask('Deploy Bluebird.').answer('', { calls: [{ id: 'c', name: 'bash', arguments: '{"comm' }] })
  await home.rate(log, log.toolResult('c', 'Bad arguments').answer('I could not.'), 'positive')

  const { stdout, stderr, exitCode } = await cli(home, ['export', '--format', 'kto', '--redact', 'Bluebird'])
  expect(stderr.split('\n')).toEqual([
    'Wrote 1 row from 1 rating.',
    expect.stringMatching(/^Tokens in a row.* most \d+\.$/),
    'Removed 1 custom.',
    'Left out some steps of 1 rating: unsupported-content',
    '  1: the arguments of a call are not JSON',
    '',
  ])
  expect([stdout.includes('Bluebird'), exitCode]).toEqual([false, 3])
})

test.each([
  [{ format: 'jsonl', redact: ['x'] }, 'redact'],
  [{ format: 'kto', redact: [' '] }, 'redact'],
  [{ format: 'kto', redact: ['x'], noRedact: true }, 'redact'],
  [{ format: 'csv', split: 'train' }, 'split'],
  [{ format: 'stock', metadata: true }, 'metadata'],
  [{ format: 'kto', maxTokens: 0 }, 'maxTokens'],
  [{ format: 'kto', steps: 'first' }, 'steps'],
])('%j is refused, with the name of the option', async (request, option) => {
  await expect(collectExport(ratedHome().ratings.export(request))).rejects.toThrow(`${option}: `)
})

test('the first row comes in a chunk of its own, which is all that a preview needs', async () => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
  for (const answer of ['1', '2']) await home.rate(log, log.ask('?').answer(answer), 'positive')

  const pieces = []
  for await (const { text } of home.ratings.export({ format: 'kto' })) if (text) pieces.push(JSON.parse(text))
  expect(pieces.map(({ completion }) => said(completion))).toEqual([['1'], ['2']])
})
