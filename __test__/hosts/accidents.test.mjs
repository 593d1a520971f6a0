/** Ordinary things that happen to a running host's files, and that must cost no rating. */
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { seedRatings } from '../../rig/seed.mjs'
import { cliJson } from '../support/cli.mjs'
import {
  createSession,
  GENERATIONS,
  hostForTest,
  prompt,
  readLog,
  unwrap,
  writeSession,
} from '../support/hosts.mjs'
import { runSql } from '../support/processes.mjs'
import { AS_STOCK, itemsOf, rate, unrate } from './import/stock-home.mjs'

const storedVersions = async (home) => (await cliJson(home, ['list'])).map(({ version }) => version)
const integrity = async (home) => (await runSql(home.database, 'PRAGMA integrity_check')).flat()

describe.each(GENERATIONS)('dsh %s', (generation) => {
  test('a put survives a crash after the agent’s own tool has read the database', async () => {
    const host = await hostForTest(generation)
    const { home } = host
    const { sessionId, messageIds } = await writeSession(host, { messages: 2 })
    const before = await rate(host, sessionId, messageIds[0])

    // Closing any descriptor of a file drops the POSIX locks that the process holds on it.
    const toolCalls = ['', '-shm', '-wal'].map((suffix) => ({
      name: 'read',
      input: { file_path: home.database + suffix },
    }))
    const reader = await createSession(host, { agentPreset: 'standard' })
    await prompt(host, reader, 'What is in there?', { replies: [{ toolCalls }, { text: 'Bytes.' }] })
    expect(await storedVersions(home)).toEqual([before.version])
    const after = await rate(host, sessionId, messageIds[1])
    await host.kill()

    expect(await storedVersions(home)).toEqual([after.version, before.version])
    expect(await integrity(home)).toEqual(['ok'])
  })

  test('a put after a backup was copied over an idle host’s database is kept, in a sound file', async () => {
    const host = await hostForTest(generation)
    const { home } = host
    const { sessionId, messageIds } = await writeSession(host, { messages: 3 })
    const backedUp = await rate(host, sessionId, messageIds[0])
    const backup = join(home.scratch, 'backup.sqlite3')
    await cliJson(home, ['backup', backup])

    // These make the file's pages differ from the backup's.
    const filler = { sessionId: 'filler', sessionCreatedAt: 0, rating: 'positive', createdAt: 1 }
    await seedRatings(
      host,
      Array.from({ length: 500 }, (_, index) => ({
        ...filler,
        messageId: `${index}`,
        note: `Note ${index}`,
      })),
    )
    await rate(host, sessionId, messageIds[1])
    const walBytes = () => fs.statSync(`${home.database}-wal`, { throwIfNoEntry: false })?.size ?? 0
    await expect.poll(walBytes, { message: 'the host has gone idle' }).toBe(0)

    fs.copyFileSync(backup, home.database)
    const request = { sessionId, messageId: messageIds[2], rating: 'positive', ifVersion: null }
    const after = unwrap(await host.feedback.put(request))
    await host.kill()

    expect(await integrity(home)).toEqual(['ok'])
    expect(await storedVersions(home)).toEqual([after.version, backedUp.version])
  })

  test('a session that was moved to another folder keeps its ratings', async () => {
    const host = await hostForTest(generation, { plainLogs: true })
    const { sessionId, messageIds } = await writeSession(host, { messages: 2 })
    const item = await rate(host, sessionId, messageIds[0], { note: 'Before the move.' })
    const { path, text, header } = await readLog(host.home, sessionId)
    const moved = { ...header, cwd: join(host.home.scratch, 'renamed') }
    const newPath = await host.run((ctx, given) => ctx.sessionPersistence.locate(given).path, moved)
    await host.stop()

    fs.mkdirSync(dirname(newPath), { recursive: true })
    fs.writeFileSync(newPath, JSON.stringify(moved) + text.slice(text.indexOf('\n')))
    fs.rmSync(dirname(path), { recursive: true })

    for (const directRead of [false, true]) {
      await host.boot({ config: { directRead } })
      expect(await itemsOf(host, sessionId), `directRead: ${directRead}`).toEqual([item])
      if (!directRead) await host.stop()
    }
    const edited = await rate(host, sessionId, messageIds[0], { note: 'After the move.' })
    expect(edited.createdAt).toBe(item.createdAt)
    expect(await cliJson(host.home, ['list'])).toMatchObject([
      { version: edited.version, workspace: moved.cwd },
    ])
  })
})

test.each(['0.1.5', '0.2'])(
  'a like and an un-like in stock dsh %s erase no note stored here',
  async (name) => {
    const host = await hostForTest(name)
    const { sessionId, messageIds } = await writeSession(host)
    await rate(host, sessionId, messageIds[0], { rating: 'negative', note: 'A draft.' })
    await rate(host, sessionId, messageIds[0], { rating: 'negative', note: 'Worth keeping.' })

    await host.restart({ patches: AS_STOCK })
    await unrate(host, sessionId, await rate(host, sessionId, messageIds[0]))
    await host.restart({ patches: [] })

    expect(await itemsOf(host, sessionId)).toMatchObject([{ rating: 'negative', note: 'Worth keeping.' }])
    const [{ revisions }] = await cliJson(host.home, ['show', '1'])
    expect(revisions.map(({ note }) => note)).toEqual(expect.arrayContaining(['A draft.', 'Worth keeping.']))
  },
)
