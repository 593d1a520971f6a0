import { truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cli } from '../support/cli.mjs'
import { scratchHome } from '../support/scratch.mjs'
import { serviceForTest } from '../support/service.mjs'

test('an id may have 16 KiB, and a longer one is refused with the field and the limit', async () => {
  const { service, session, like } = serviceForTest()
  const messageId = session.addTurn({ messageId: 'x'.repeat(16_384) })

  expect((await service.put({ ...like, messageId })).ok).toBe(true)
  await expect(service.put({ ...like, messageId: `${messageId}x` })).rejects.toThrow(/messageId.*16384/)
  await expect(service.list({ sessionId: `${messageId}x` })).rejects.toThrow(/sessionId.*16384/)
})

test('10,000 calls may wait, the next is refused at once, and all the others are answered', async () => {
  const { service, host } = serviceForTest()
  const { promise: gate, resolve: open } = Promise.withResolvers()
  host.locate = () => gate
  const codeOf = (call) => call.then(({ error }) => error.code).catch(({ code }) => code)
  const calls = Array.from({ length: 10_001 }, (_, index) =>
    codeOf(service.list({ sessionId: `session-${index}` })),
  )

  expect(await calls.at(-1)).toBe('limit-exceeded')

  open(null)
  // The background import may have held one place.
  expect(new Set(await Promise.all(calls.slice(0, 9999)))).toEqual(new Set(['session-not-found']))
})

// Elsewhere the file is sparse, and takes no room.
test.runIf(process.platform !== 'win32')('a file of over 2 GiB is refused for import, unread', async () => {
  const home = scratchHome()
  const file = join(home.scratch, 'huge.jsonl')
  writeFileSync(file, '')
  truncateSync(file, 2 ** 31 + 1)

  expect(await cli(home, ['import', file])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/huge\.jsonl.*limit of 2 GiB/),
  })
})
