import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { strace } from '../../rig/tools.mjs'
import { writeAnswers } from '../support/log-files.mjs'
import { processForTest } from '../support/processes.mjs'
import { scratchHome } from '../support/scratch.mjs'

const SYNCS = 'fsync,fdatasync'

/** For each reply that holds a rating, the files written since the last such reply, and those not yet synced. */
function filesAtEachReply(trace) {
  const replies = []
  const [written, unsynced] = [new Set(), new Set()]
  for (const [, call, file, rest] of trace.matchAll(/^\d+ +(\w+)\(\d+<(.*?)>(.*)$/gm)) {
    // The -shm file is an index that SQLite rebuilds.
    if (call === 'pwrite64' && !file.endsWith('-shm')) {
      written.add(file)
      unsynced.add(file)
    } else if (call.endsWith('sync')) {
      unsynced.delete(file)
    } else if (rest.includes('messageId')) {
      replies.push({ written: [...written], unsynced: [...unsynced] })
      written.clear()
    }
  }
  return replies
}

describe.runIf(process.platform === 'linux')('seen in a trace of system calls,', () => {
  let tracer
  beforeAll(async () => void (tracer = await strace()), 180_000)

  async function tracedService(home, tampering, options) {
    const output = join(home.scratch, 'trace')
    const flags = ['-f', '-y', '-qq', '-s', '200', '-o', output, '-e', 'status=successful']
    const calls = ['-e', `trace=pwrite64,write,writev,${SYNCS}`, '-e', `inject=${SYNCS}:${tampering}`]
    const service = await processForTest(home, { launcher: [tracer, ...flags, ...calls], ...options })
    return { service, trace: () => service.close().then(() => readFileSync(output, 'utf8')) }
  }

  test.each([
    ['wal', '-wal'],
    ['delete', ''],
  ])('a put is synced before it is answered (%s)', async (journalMode, suffix) => {
    const home = scratchHome()
    const targets = writeAnswers(home, 'session', 5)
    // A slow disk, so that a reply which did not wait would overtake the sync.
    const { service, trace } = await tracedService(home, 'delay_enter=20ms', { journalMode })

    for (const target of targets) await service.rate(target)

    const synced = { written: expect.arrayContaining([home.database + suffix]), unsynced: [] }
    expect(filesAtEachReply(await trace())).toEqual(targets.map(() => synced))
  })

  test('a put whose sync fails is not acknowledged', async () => {
    const home = scratchHome()
    const [first, second] = writeAnswers(home, 'session', 2)
    await (await processForTest(home)).rate(first)
    const { service } = await tracedService(home, 'error=EIO')

    await expect(service.rate(second)).rejects.toMatchObject({
      code: 'database-io',
      message: expect.stringContaining(home.database),
    })
  })
})
