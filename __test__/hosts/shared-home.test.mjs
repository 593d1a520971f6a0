import { describe, expect, test } from 'vitest'
import { cliJson } from '../support/cli.mjs'
import { createSession, GENERATIONS, hostForTest, isLive, prompt, unwrap } from '../support/hosts.mjs'
import { runSql } from '../support/processes.mjs'

const INCREMENTS_EACH = 20

const put = (host, { sessionId, messageId }, fields) =>
  host.feedback.put({ sessionId, messageId, rating: 'positive', ifVersion: null, ...fields })

/** Adds to the number in a note. A conflict is the only refusal that it puts up with. */
async function increment(host, answer, times) {
  for (let current = null, left = times; left > 0;) {
    const note = String(Number(current?.note ?? 0) + 1)
    const result = await put(host, answer, { note, ifVersion: current?.version ?? null })
    if (result.ok) left--
    current = result.error?.code === 'version-conflict' ? result.error.current : unwrap(result)
  }
}

describe.each(GENERATIONS)('dsh %s', (generation) => {
  test('two hosts rate a session that one of them holds live, and lose nothing', async () => {
    const holder = await hostForTest(generation)
    const other = await hostForTest(generation, { home: holder.home })
    const sessionId = await createSession(holder)
    const first = await prompt(holder, sessionId, 'One')

    await Promise.all([holder, other].map((host) => increment(host, first, INCREMENTS_EACH)))
    const second = unwrap(await put(other, await prompt(holder, sessionId, 'Two')))

    for (const host of [holder, other]) {
      const { items } = unwrap(await host.feedback.list({ sessionId }))
      expect(items).toMatchObject([{ note: String(2 * INCREMENTS_EACH) }, second])
    }
    expect([await isLive(holder, sessionId), await isLive(other, sessionId)]).toEqual([true, false])
  })

  test('a host follows what other programs do to its database, and keeps running', async () => {
    const host = await hostForTest(generation)
    const { database } = host.home
    const answer = await prompt(host, await createSession(host), 'One')
    const { version } = unwrap(await put(host, answer))

    await cliJson(host.home, ['delete', '1'])
    expect((await put(host, answer, { ifVersion: version })).error).toEqual({
      code: 'version-conflict',
      current: null,
    })
    expect((await put(host, answer)).ok).toBe(true)

    const [[format]] = await runSql(database, 'PRAGMA user_version')
    await runSql(database, 'PRAGMA user_version = 999')
    const next = await prompt(host, answer.sessionId, 'Two')
    await expect(put(host, next)).rejects.toThrow(database)
    await expect(put(host, next)).rejects.toThrow(/upgrade/i)

    await runSql(database, `PRAGMA user_version = ${format}`)
    expect((await put(host, next)).ok).toBe(true)
  })
})
