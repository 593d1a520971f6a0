import { describe, expect, test } from 'vitest'
import { BASH, dataset, run, said, TOOLS } from '../../support/datasets.mjs'
import { collectExport, ratedHome } from '../../support/rated-home.mjs'
import { SessionLog } from '../../support/session-log.mjs'

const SUMMARY = { kind: 'compact-checkpoint' }

/** Likes the log's next answer, and gives the texts of each `sft` row, with a star on those under the loss. */
async function liked(log, options) {
  const home = ratedHome()
  await home.rate(log, log.answer('Done.'), 'positive')
  const { rows } = await dataset(home, 'sft', options)
  return rows.map(({ messages }) => messages.map(({ content, weight }) => (weight ? `*${content}` : content)))
}

describe.each([0, 3, 4])('a row from a log of format %i', (format) => {
  const newLog = () => new SessionLog({ id: 's', format })

  test('has the system prompt and the tools that were in force for it', async () => {
    const [home, log] = [ratedHome(), newLog()]
    await home.rate(log, log.instruct('Old.', [BASH]).ask('One?').answer('1'), 'positive')
    await home.rate(log, log.instruct('New.').ask('Two?').answer('2'), 'positive')

    const [first, second] = (await dataset(home, 'sft')).rows
    expect([said(first.messages), first.tools]).toEqual([['Old.', 'One?', '1'], TOOLS])
    expect([said(second.messages), second.tools]).toEqual([['New.', 'One?', '1', 'Two?', '2'], undefined])
  })

  test('has no system prompt once that was removed', async () => {
    const log = newLog().instruct('Old.')
    if (format === 0) log.instruct(undefined)
    else log.append('system/message', { message: { id: 'blank', content: [] } }).replacing('Old.')

    expect(await liked(log.ask('One?'))).toEqual([['One?', '*Done.']])
  })

  test('has each summary in the place of what it replaced, and earlier rows keep the original', async () => {
    const [home, log] = [ratedHome(), newLog()]
    await home.rate(log, log.ask('One?').answer('1'), 'positive')
    log.ask('Two?').answer('2')
    log.ask('Three?').answer('3')
    log.inject('Up to 1', SUMMARY).replacing('One?', '1')
    // The first summary comes later in the log than the end of this range, and earlier for the model.
    log.inject('Up to 2', SUMMARY).replacing('Up to 1', '2')
    await home.rate(log, log.ask('Four?').answer('4'), 'positive')

    expect((await dataset(home, 'sft')).rows.map(({ messages }) => said(messages))).toEqual([
      ['One?', '1'],
      ['Up to 2\n\nThree?', '3', 'Four?', '4'],
    ])
  })

  test('ends where a replacement or a new system prompt falls inside the turn', async () => {
    const log = newLog().ask('Go.')
    run(log, 'a', 'long')
    run(log, 'b')
    log.toolResult('s-call-2', 'short').replacing('long')
    run(log, 'c')

    const pruned = ['Go.', 'a', 'short', 'b', 'b ran']
    expect(await liked(log.instruct('New.'))).toEqual([
      ['Go.', '*a', 'long', '*b'],
      [...pruned, '*c'],
      ['New.', ...pruned, 'c', 'c ran', '*Done.'],
    ])
  })
})

test('a system prompt that a summary replaced does not come back', async () => {
  const log = new SessionLog({ id: 's' }).instruct('Work.')
  log.ask('One?').answer('1')
  log.instruct('Plan.').ask('Two?').answer('2')
  log.inject('A summary', SUMMARY).replacing('One?', '2')

  expect(await liked(log.ask('Three?'))).toEqual([['Work.', 'A summary\n\nThree?', '*Done.']])
})

test('a replacement of messages that the model did not have is reported, never guessed at', async () => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
  await home.rate(log, log.ask('One?').answer('1'), 'positive')
  log.inject('A summary', SUMMARY, { op: 'replace', startSeq: 1, endSeq: 99 })
  const { id } = await home.rate(log, log.ask('Two?').answer('2'), 'positive')

  expect(await dataset(home, 'sft')).toMatchObject({ rows: [{}], leftOut: { 'log-unreadable': [id] } })
})

describe('`turns`', () => {
  test('keeps the system prompt, the instructions and the latest runtime context', async () => {
    const log = new SessionLog({ id: 's' }).instruct('Be brief.')
    log.ask('One?').inject('Rules', { kind: 'agent-instructions' }).inject('In /a').answer('1')
    log.ask('Two?').inject('In /b').inject('At noon', { kind: 'time-context' }).answer('2')
    log.ask('Three?')
    const row = async (turns) => (await liked(log.fork('copy'), { turns }))[0]

    expect(await row(1)).toEqual(['Be brief.', 'Rules\n\nIn /b\n\nThree?', '*Done.'])
    expect(await row(2)).toEqual(['Be brief.', 'Rules\n\nTwo?\n\nIn /b\n\nAt noon', '2', 'Three?', '*Done.'])
    expect(await row(99)).toEqual(await row(undefined))
  })

  test('counts only turns that a person or a goal began, and that were not withdrawn', async () => {
    const log = new SessionLog({ id: 's' })
    log.ask('One?').answer('1')
    log.ask('A goal', { kind: 'goal' }).answer('2')
    log.ask('Oops').answer('3')
    log.inject('Withdrawn', { kind: 'rewind' }).replacing('Oops', '3')
    run(log.ask('Four?'), 'a')
    log.inject('A steer', { kind: 'user' }).answer('4')
    log.ask('A job ended', { kind: 'tool-jobs' })
    const first = async (turns) => (await liked(log.fork('copy'), { turns }))[0][0]

    expect([await first(1), await first(2), await first(3)]).toEqual(['Four?', 'A goal', 'One?'])
  })
})

test('`maxTokens` drops no more whole turns than it must, and reports a row that cannot fit', async () => {
  const [home, log] = [ratedHome(), new SessionLog({ id: 's' }).instruct('Be brief.', [BASH])]
  log.ask('Zero?').inject('Rules', { kind: 'agent-instructions' }).answer('0')
  for (const question of ['One?', 'Two?', 'Three?']) run(log.ask(question), 'look', 'word '.repeat(200))
  const { id } = await home.rate(log, log.answer('Done.'), 'positive')
  const file = (options) => collectExport(home.ratings.export({ format: 'sft', ...options }))

  for (const turns of [4, 3, 2]) {
    const [whole, shorter] = [await file({ turns }), await file({ turns: turns - 1 })]
    expect(await file({ maxTokens: whole.report.tokens.max })).toEqual(whole)
    expect(await file({ maxTokens: whole.report.tokens.max - 1 })).toEqual(shorter)
  }
  const maxTokens = (await file({ turns: 1 })).report.tokens.max - 1
  expect(await dataset(home, 'sft', { maxTokens })).toEqual({ rows: [], leftOut: { 'too-long': [id] } })
  expect(await dataset(home, 'kto', { maxTokens })).toMatchObject({
    rows: [{}],
    partial: { 'too-long': [id] },
  })
})
