import { readFileSync, statSync, truncateSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { writeAnswers, writeLog } from '../support/log-files.mjs'
import { processForTest } from '../support/processes.mjs'
import { collectExport, ratedHome } from '../support/rated-home.mjs'
import { scratchHome } from '../support/scratch.mjs'
import { stockItem, stockPut } from '../support/stock.mjs'

const MIB = 1 << 20

/** How much one of the kernel's counters for a process rises during `work`. */
async function rise({ pid }, file, counter, work) {
  const read = () => Number(readFileSync(`/proc/${pid}/${file}`, 'utf8').split(`${counter}:`)[1].match(/\d+/))
  const before = read()
  await work()
  return read() - before
}

const bytesRead = (service, work) => rise(service, 'io', 'rchar', work)
const peakMemory = async (service, work) => 1024 * (await rise(service, 'status', 'VmHWM', work))

describe.runIf(process.platform === 'linux')('by the kernel’s count,', () => {
  test('a turn that was read once is read without the rest of its log, even after that has grown', async () => {
    const home = scratchHome()
    const turns = [{ messageId: 'long', answer: 'x'.repeat(4 * MIB) }, { messageId: 'short' }]
    writeLog(home, { id: 'session', turns })
    const service = await processForTest(home)
    await service.rate({ sessionId: 'session', messageId: 'short' })
    const reads = (request) => bytesRead(service, () => service.call('query', request))

    expect(await reads({ method: 'show', id: 1 })).toBeGreaterThan(4 * MIB)
    writeLog(home, { id: 'session', turns: [...turns, { messageId: 'later' }] })
    expect(await reads({ method: 'show', id: 1 })).toBeLessThan(MIB / 8)
    expect(await reads({ method: 'list', filter: { mentions: 'nowhere' } })).toBeLessThan(MIB / 8)
  })

  test('one pass over a log serves import and rating, and an unchanged log is not read after a restart', async () => {
    const [home, item] = [scratchHome(), stockItem('long')]
    const turns = [{ messageId: 'long', answer: 'x'.repeat(4 * MIB) }, { messageId: 'short' }]
    const { size } = statSync(writeLog(home, { id: 'session', turns, events: [stockPut('session', item)] }))
    const first = await processForTest(home)

    const firstRead = await bytesRead(first, async () => {
      expect(await first.items('session')).toEqual([item])
      await first.rate({ sessionId: 'session', messageId: 'short' })
    })
    expect(Math.round(firstRead / size)).toBe(1)

    await first.close()
    const second = await processForTest(home)
    const secondRead = await bytesRead(second, async () => {
      expect(await second.items('session')).toHaveLength(2)
    })
    expect(secondRead).toBeLessThan(size / 10)
  })

  test.each(['kto', 'sft', 'dpo'])('a %s export reads each log once', async (format) => {
    const home = ratedHome()
    const sessions = ['1', '2', '3', '4', '5', '6'].map((id) => ({
      id,
      createdAt: 0,
      cwd: '/work',
      turns: [
        { messageId: `${id}a` },
        { messageId: `${id}-long`, answer: 'x'.repeat(MIB) },
        { messageId: `${id}b` },
      ],
    }))
    const size = sessions.reduce((sum, session) => sum + statSync(writeLog(home, session)).size, 0)
    await home.seed(
      ['a', 'b'].flatMap((turn) =>
        sessions.map(({ id, cwd }) => ({ sessionId: id, workspace: cwd, messageId: id + turn })),
      ),
    )

    const read = await bytesRead(process, async () => {
      await collectExport(home.ratings.export({ format, turns: 1 }))
    })

    expect(Math.round(read / size)).toBe(1)
  })

  test('a csv export reads each log once, however far apart its ratings are', async () => {
    const home = ratedHome()
    const turns = [{ messageId: 'long', answer: 'x'.repeat(8 * MIB) }, { messageId: 'a' }, { messageId: 'b' }]
    const { size } = statSync(writeLog(home, { id: 'long', createdAt: 0, turns }))
    const [first, last] = ['a', 'b'].map((messageId) => ({
      sessionId: 'long',
      workspace: '/project',
      messageId,
    }))
    const between = Array.from({ length: 2500 }, (_, index) => ({ sessionId: `other-${index % 1250}` }))
    const ids = (await home.seed([first, ...between, last])).map(({ id }) => id)

    const read = await bytesRead(process, async () => {
      const { text } = await collectExport(home.ratings.export({ format: 'csv' }))
      const written = text.match(/(?<=^")\d+/gm).map(Number)
      expect(written.toSorted((a, b) => a - b)).toEqual(ids)
    })

    expect(Math.round(read / size)).toBe(1)
  })

  test('a dpo export of many ratings writes no temporary file', async () => {
    const home = ratedHome()
    const sessions = Array.from({ length: 600 }, (_, index) => writeAnswers(home, `session-${index}`, 20))
    await home.seed(sessions.flat().map((it) => ({ ...it, workspace: '/project', sessionCreatedAt: 1 })))

    const written = await rise(process, 'io', 'wchar', async () => {
      const { report } = await collectExport(home.ratings.export({ format: 'dpo' }))
      expect(report.skipped.map(({ reason }) => reason)).toEqual(['duplicate', 'unpaired'])
    })

    expect(written).toBeLessThan(MIB / 16)
  })

  test('a page reads little of the database under the common filters', async () => {
    const home = ratedHome()
    const odd = { model: 'a', provider: 'x', workspace: '/a', rating: 'positive', category: 'other' }
    const even = { model: 'b', provider: 'y', workspace: '/b', rating: 'negative', note: 'Wrong.' }
    const ratings = Array.from({ length: 30_000 }, (_, at) => ({ ...(at % 2 ? odd : even), createdAt: at }))
    await home.seed([{ ...odd, ...even, model: 'a', workspace: '/a' }, ...ratings])
    const { size } = statSync(home.database)

    for (const filter of [{ model: 'a' }, { model: 'b', workspace: '/b' }, { rating: 'negative' }]) {
      const read = await bytesRead(process, async () => {
        expect((await home.ratings.list({ filter })).ratings).toMatchObject(Array(50).fill(filter))
      })
      expect(read, JSON.stringify(filter)).toBeLessThan(size / 50)
    }
  })

  test('a line of a gigabyte is left to the host, at a bounded cost in memory', async () => {
    const home = scratchHome()
    const target = { sessionId: 'session', messageId: 'answer' }
    // The file is sparse, and takes no room.
    truncateSync(writeLog(home, { id: 'session', turns: [target] }), 1024 * MIB)
    const service = await processForTest(home)

    const cost = await peakMemory(service, async () => {
      // This service's host knows of no session.
      await expect(service.rate(target)).rejects.toThrow(/session-not-found/)
    })

    expect(cost).toBeLessThan(200 * MIB)
  })
})
