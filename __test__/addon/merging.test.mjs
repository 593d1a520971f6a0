// Two machines, the stock plugin and wrong clocks: nothing is erased but by its owner, here.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { unwrap } from '../../rig/remote.mjs'
import { cli, cliJson } from '../support/cli.mjs'
import { writeAnswers } from '../support/log-files.mjs'
import { processForTest } from '../support/processes.mjs'
import { ratedHome } from '../support/rated-home.mjs'
import { scratchHome } from '../support/scratch.mjs'
import { SessionLog } from '../support/session-log.mjs'
import { stockDelete, stockItem, stockPut, writeSidecar } from '../support/stock.mjs'

const exported = (home) => cliJson(home, ['export'])
const importRows = (home, rows) =>
  cliJson(home, ['import', '--mine', '-'], { input: rows.map((row) => JSON.stringify(row)).join('\n') })

/** `row` after one more edit, made elsewhere at that time. */
function edited(row, at, note) {
  const { version, rating } = stockItem('')
  const revisions = [...row.revisions, { version, at, actor: 'elsewhere', rating, note }]
  return { ...row, version, note, rating, createdAt: Math.min(row.createdAt, at), updatedAt: at, revisions }
}

async function homeWithNote() {
  const home = scratchHome()
  const [target] = writeAnswers(home, 'session', 1)
  const service = await processForTest(home)
  return { home, target, service, item: await service.rate({ ...target, note: 'Mine.' }) }
}

test('a backup of a machine that pruned our ratings erases none of them here', async () => {
  const [{ home }, other] = [await homeWithNote(), scratchHome()]
  const before = await exported(home)
  await importRows(other, before)
  expect(await cliJson(other, ['prune', '--yes', '--session', 'session'])).toMatchObject([{ erased: 1 }])
  await cliJson(other, ['backup', 'copy'])

  expect(await cliJson(home, ['restore', join(other.scratch, 'copy')])).toMatchObject([{ deleted: 0 }])
  expect(await exported(home)).toEqual(before)
})

test('an edit that a delete never saw comes in whatever the clocks say, without what was erased', async () => {
  const { home } = await homeWithNote()
  const [row] = await exported(home)
  await cliJson(home, ['delete', '1'])

  await importRows(home, [edited(row, 5, 'Edited under a slow clock.')])

  expect(await exported(home)).toMatchObject([{ revisions: [{ note: 'Edited under a slow clock.' }] }])
})

test('an edit follows what it was made from, whatever its clock and its workspace', async () => {
  const { home } = await homeWithNote()
  const [row] = await exported(home)

  await importRows(home, [{ ...edited(row, 5, 'Later.'), workspace: '/elsewhere' }, row])

  expect(await exported(home)).toMatchObject([
    { note: 'Later.', workspace: '/project', revisions: [{ note: 'Mine.' }, { note: 'Later.' }] },
  ])
})

describe('a like and an un-like in the stock plugin', () => {
  const later = Date.now() + 1e6
  const like = stockPut('session', stockItem('answer-1', { createdAt: later, updatedAt: later }))
  const unlike = stockDelete('session', 'answer-1', later + 1)

  test('leave a note stored here as it was', async () => {
    const { home, service, item } = await homeWithNote()

    writeAnswers(home, 'session', 1, { events: [like, unlike] })

    expect(await service.items('session')).toEqual([item])
  })

  test('give the note back, if the like was taken in meanwhile', async () => {
    const { home, service } = await homeWithNote()
    writeAnswers(home, 'session', 1, { events: [like] })
    expect(await service.items('session')).toEqual([like.data.item])

    writeAnswers(home, 'session', 1, { events: [like, unlike] })

    expect(await service.items('session')).toMatchObject([{ note: 'Mine.' }])
    expect(await cliJson(home, ['import'])).toMatchObject([{ updated: 0, deleted: 0 }])
  })

  test('leave a rating of the earlier stock plugin, which that one never showed', async () => {
    const [home, item] = [scratchHome(), stockItem('answer-1', { note: 'From 0.1.' })]
    writeSidecar(home, [{ id: 'session', items: [item] }])
    writeAnswers(home, 'session', 1, { events: [like, unlike] })

    await cliJson(home, ['import'])

    expect(await exported(home)).toMatchObject([item])
  })
})

test('restore takes a jsonl export, and brings back what was deleted since', async () => {
  const { home } = await homeWithNote()
  const before = await exported(home)
  writeFileSync(join(home.scratch, 'backup.jsonl'), (await cli(home, ['export'])).stdout)
  await cliJson(home, ['delete', '1'])

  expect(await cliJson(home, ['restore', 'backup.jsonl'])).toMatchObject([{ added: 1 }])
  expect(await exported(home)).toEqual([{ ...before[0], id: 2 }])
})

describe('undelete', () => {
  async function deleted() {
    const [home, log] = [ratedHome(), new SessionLog({ id: 's' })]
    const [first, second] = [log.ask('Why?').answer('Because.'), log.ask('And?').answer('So.')]
    await home.rate(log, first, 'positive', { note: 'At first.', at: 1000 })
    const { id, messageId } = await home.rate(log, first, 'negative', { note: 'Later.', at: 2000 })
    await home.rate(log, second, 'positive')
    const rating = unwrap(await home.ratings.record({ sessionId: 's', messageId }))
    unwrap(await home.ratings.delete({ id }))
    return { home, log, first, rating, target: { sessionId: 's', messageId } }
  }

  test('brings a rating back with its id, its dates and its history, and can be repeated', async () => {
    const { home, rating, target } = await deleted()
    expect(await home.ratings.record(target)).toEqual({ ok: false, error: { code: 'rating-not-found' } })

    const results = [await home.ratings.undelete({ rating }), await home.ratings.undelete({ rating })]

    expect(results.map(unwrap)).toEqual(results.map(() => ({ ...rating, revisions: undefined })))
    expect(unwrap(await home.ratings.record(target))).toEqual(rating)
    expect(rating.revisions).toHaveLength(2)
  })

  test('never covers a rating made since', async () => {
    const { home, log, first, rating } = await deleted()
    const { version } = await home.rate(log, first, 'positive')

    expect(await home.ratings.undelete({ rating })).toMatchObject({
      error: { code: 'version-conflict', current: { version } },
    })
  })

  test('is no way to store a rating that was never here', async () => {
    const { home, rating } = await deleted()

    expect(await home.ratings.undelete({ rating: { ...rating, messageId: 'unproven' } })).toMatchObject({
      error: { code: 'rating-not-found' },
    })
  })
})

test('a stored note that is over the limit blocks no flip, and no other such note is taken', async () => {
  const home = scratchHome()
  const [target] = writeAnswers(home, 'session', 1)
  const item = stockItem('answer-1', { note: 'Long. '.repeat(400_000) })
  writeSidecar(home, [{ id: 'session', items: [item] }])
  const service = await processForTest(home)
  await service.items('session')
  const flip = { ...target, rating: 'negative', ifVersion: item.version }

  expect(await service.call('put', { ...flip, note: `${item.note}!` })).toMatchObject({
    error: { code: 'note-too-large' },
  })
  expect((await service.rate({ ...flip, note: item.note })).rating).toBe('negative')
})
