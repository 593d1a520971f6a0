import { rmSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { cli, cliJson } from '../support/cli.mjs'
import { dataset, run } from '../support/datasets.mjs'
import { runSql } from '../support/processes.mjs'
import { ratedHome } from '../support/rated-home.mjs'
import { SessionLog } from '../support/session-log.mjs'

const RATINGS = { '+': 'positive', '-': 'negative' }

/** Each prompt is its answers, such as `+pro -flash`: a sign and a model, in a session of its own. */
async function answered(...prompts) {
  const home = ratedHome()
  for (const [index, answers] of prompts.entries()) {
    for (const [place, answer] of answers.split(' ').entries()) {
      const log = new SessionLog({ id: `${index}-${place}` }).instruct(`You are ${answer}.`)
      const id = log.ask(`Task ${index}`).answer(log.id, { model: answer.slice(1) })
      await home.rate(log.end(), id, RATINGS[answer[0]])
    }
  }
  return home
}

const scores = async (home, filter) =>
  (await home.ratings.compare({ filter })).pairs.map(
    ({ model, other, wins, losses, ties }) => `${model} ${wins}:${losses}:${ties} ${other}`,
  )

describe('compare', () => {
  test('counts only answers to the same prompt, and each prompt once', async () => {
    const home = await answered(
      '+pro -flash',
      '+pro +pro -flash +flash',
      '-pro +flash +tiny',
      '-pro -flash',
      '+flash',
    )

    expect(await scores(home)).toEqual(['pro 2:1:1 flash', 'flash 0:0:1 tiny', 'tiny 1:0:0 pro'])
    expect(await scores(home, { model: 'flash' })).toEqual(['flash 1:2:1 pro', 'flash 0:0:1 tiny'])
    expect(await scores(home, { workspace: '/elsewhere' })).toEqual([])
  })

  test('takes one verdict for each answer', async () => {
    const home = await answered('+a -b')
    await home.ratings.rate({ sessionId: '0-1', messageId: '0-1-4', rater: 'ci', rating: 'positive' })
    await home.ratings.rate({ sessionId: '0-0', messageId: '0-0-4', rater: 'ci', rating: 'negative' })

    expect([await scores(home), await scores(home, { rater: 'ci' })]).toEqual([['a 1:0:0 b'], ['b 1:0:0 a']])
  })

  test('says when there are too few to tell', async () => {
    const [few, enough] = [
      await answered(...Array(5).fill('+a -b')),
      await answered(...Array(6).fill('+a -b')),
    ]

    expect((await cli(few, ['compare'])).stdout).toMatch(/^a +b +5 +0 +0 +57% to 100% +too few to tell$/m)
    expect(await cliJson(enough, ['compare'])).toEqual([
      {
        model: 'a',
        other: 'b',
        wins: 6,
        losses: 0,
        ties: 0,
        share: 1,
        low: expect.closeTo(0.61, 2),
        high: 1,
        tooFew: false,
      },
    ])
  })

  test.each([
    ['the time', (log, model) => log.ask('Go.').inject(model, { kind: 'time-context' }), 1],
    ['the instructions', (log, model) => log.ask('Go.').inject(model, { kind: 'agent-instructions' }), 0],
    ['an earlier turn', (log, model) => (log.ask('Hi').answer(model), log.ask('Go.')), 0],
    ['the steps of the turn', (log, model) => (run(log.ask('Go.'), model), log), 1],
  ])('agrees with dpo on prompts that differ in %s', async (_, ask, pairs) => {
    const home = ratedHome()
    for (const [model, rating] of [
      ['a', 'positive'],
      ['b', 'negative'],
    ]) {
      const log = new SessionLog({ id: model })
      await home.rate(log, ask(log, model).answer(model, { model }), rating)
    }
    expect([(await scores(home)).length, (await dataset(home, 'dpo')).rows.length]).toEqual([pairs, pairs])
  })

  test('needs no log once it has read it, and keeps nothing of a rating that is erased', async () => {
    const home = await answered('+a -b')
    expect(await scores(home)).toEqual(['a 1:0:0 b'])
    rmSync(home.sessions, { recursive: true })
    expect(await scores(home)).toEqual(['a 1:0:0 b'])

    await home.ratings.delete({ id: 1 })
    await home.close()
    expect(await runSql(home.database, 'SELECT rating_id FROM prompts')).toEqual([[2]])
  })

  test('counts the answers whose log it could not read', async () => {
    const home = await answered('+a -b')
    home.lose({ id: '0-0' })
    expect(await home.ratings.compare()).toEqual({ pairs: [], unread: 1, unsearched: 0 })
  })
})

describe('alternatives', () => {
  test('are the rated answers to the same prompt, and those in the parent and the sessions named', async () => {
    const [home, parent] = [ratedHome(), new SessionLog({ id: 'parent' })]
    parent.ask('Hello').answer('Hi')
    parent.end()
    const ids = ['mine', 'rated', 'named', 'unnamed', 'other']
    const logs = { parent, ...Object.fromEntries(ids.map((id) => [id, parent.fork(id)])) }
    for (const [time, log] of Object.values(logs).entries()) {
      run(log.ask(log.id === 'other' ? 'Stop.' : 'Go.'), 'look')
      log.answer('Done.', { id: `by-${log.id}` })
      log.events.at(-1).time = time
      home.save(log.end())
    }
    for (const id of ['rated', 'other']) await home.rate(logs[id], `by-${id}`, 'positive')
    await home.rate(logs.mine.fork('copy-of-mine'), 'by-mine', 'positive')
    home.save(logs.rated.fork('copy-of-rated'))

    const request = {
      sessionId: 'mine',
      messageId: 'by-mine',
      sessions: ['named', 'copy-of-rated', 'absent'],
    }
    expect((await home.ratings.alternatives(request)).answers).toEqual(
      ['named', 'rated', 'parent'].map((id) => ({ sessionId: id, messageId: `by-${id}` })),
    )
    expect(await home.ratings.alternatives({ ...request, messageId: 'absent' })).toEqual({ answers: [] })
    await expect(home.ratings.alternatives({ ...request, sessions: Array(21).fill('s') })).rejects.toThrow(
      'sessions',
    )
  })
})
