import { existsSync } from 'node:fs'
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, test, vi } from 'vitest'
import {
  createSession,
  GENERATIONS,
  homeForTest,
  hostForTest,
  packTarball,
  prompt,
  unwrap,
  writeSession,
} from '../support/hosts.mjs'

const STOCK_LIMIT = 8192

const stockRow = (config) => ({ id: 'message-feedback', config })
const ourRow = (config) => ({ id: 'local-feedback', config })

async function storedAnswer(host) {
  const { sessionId, messageIds } = await writeSession(host)
  return { sessionId, messageId: messageIds[0] }
}

const like = (host, target, fields) =>
  host.feedback.put({ ...target, rating: 'positive', ifVersion: null, ...fields })

const ratings = async (host, { sessionId }) => unwrap(await host.feedback.list({ sessionId })).items

/** The limit in force, which a note is held against before its session is looked for. */
async function noteLimit(host) {
  const { error } = await like(host, { sessionId: 'any', messageId: 'any' }, { note: 'x'.repeat(100_000) })
  return error.maxBytes
}

async function expectEveryCallToReject(host, target, ...mentions) {
  const calls = {
    list: () => ratings(host, target),
    put: () => like(host, target),
    delete: () => host.feedback.delete({ ...target, ifVersion: 'any' }),
  }
  for (const [name, call] of Object.entries(calls)) {
    for (const mention of mentions) await expect(call(), name).rejects.toThrow(mention)
  }
}

/** Saves again if nothing happens: 0.1 misses an edit that closely follows another, and 0.2 waits for quiet. */
function expectAfterSaving(host, patches, observe, expected) {
  const saveAndWatch = async () => {
    await host.home.configure(patches)
    await expect.poll(observe, { timeout: 6000 }).toEqual(expected)
  }
  return vi.waitFor(saveAndWatch, { timeout: 60_000 })
}

/** The files of a home, apart from the records that its package manager keeps. */
async function filesIn(home) {
  const entries = await readdir(home.path, { recursive: true, withFileTypes: true })
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name))
  return files.filter((path) => !/pnpm|\.modules\.yaml$/.test(basename(path)))
}

/** Has a real turn, which shows that the host is otherwise well, and gives its answer. */
async function realAnswer(host) {
  const { sessionId, messageId } = await prompt(host, await createSession(host), 'Hello')
  return { sessionId, messageId }
}

describe.each(GENERATIONS)('dsh %s', (generation) => {
  describe('the note limit', () => {
    test.each([
      ['is the stock default when nothing sets it', [], STOCK_LIMIT],
      ['is the one that the user set on the stock row', [stockRow({ maxNoteBytes: 10 })], 10],
      ['is ours when both rows set one', [stockRow({ maxNoteBytes: 10 }), ourRow({ maxNoteBytes: 20 })], 20],
    ])('%s', async (_, patches, limit) => {
      expect(await noteLimit(await hostForTest(generation, { patches }))).toBe(limit)
    })
  })

  describe('invalid configuration', () => {
    test.each([
      ['maxNoteBytes', ourRow({ maxNoteBytes: 0 })],
      ['maxNoteBytes', stockRow({ maxNoteBytes: 'plenty' })],
      ['journalMode', ourRow({ journalMode: 'sometimes' })],
      ['maxNoteByts', ourRow({ maxNoteByts: 10 })],
    ])('names %s in the host’s output and in every call, and the host still works (%j)', async (key, row) => {
      const host = await hostForTest(generation, { patches: [row] })

      await expectEveryCallToReject(host, await realAnswer(host), key)
      expect(host.output).toContain(key)
      expect(existsSync(host.home.database)).toBe(false)
    })
  })

  describe('editing the configuration while the host runs', () => {
    test('takes effect, keeps the ratings, and recovers from a mistake', async () => {
      const host = await hostForTest(generation)
      const target = await storedAnswer(host)
      const item = unwrap(await like(host, target))

      await expectAfterSaving(host, [ourRow({ maxNoteBytes: 10 })], () => noteLimit(host), 10)
      expect(await ratings(host, target)).toEqual([item])

      await expectAfterSaving(
        host,
        [ourRow({ maxNoteBytes: -1 })],
        () => noteLimit(host).catch(String),
        expect.stringContaining('maxNoteBytes'),
      )

      await expectAfterSaving(host, [ourRow({ maxNoteBytes: 20 })], () => noteLimit(host), 20)
      expect(await ratings(host, target)).toEqual([item])
    })

    test('closes the old database when the path changes', async () => {
      const host = await hostForTest(generation)
      const target = await storedAnswer(host)
      unwrap(await like(host, target))

      await expectAfterSaving(
        host,
        [ourRow({ path: join(host.home.scratch, 'other.sqlite3') })],
        () => ratings(host, target),
        [],
      )
      // SQLite removes its -wal and -shm files when the last connection closes.
      await expect.poll(() => readdir(dirname(host.home.database))).toEqual(['feedback.sqlite3'])
    })

    test('leaves no service and no open database when the row is disabled', async () => {
      const host = await hostForTest(generation)
      const target = await storedAnswer(host)
      const item = unwrap(await like(host, target))
      const services = () =>
        host.run((ctx) => ['messageFeedback', 'localFeedback'].filter((name) => ctx.get(name)))

      await expectAfterSaving(host, [{ id: 'local-feedback', disabled: true }], services, [])
      await expect.poll(() => readdir(dirname(host.home.database))).toEqual(['feedback.sqlite3'])

      await expectAfterSaving(host, [], () => ratings(host, target), [item])
    })
  })

  test('disposal at any moment of its start leaves nothing behind but the database', async () => {
    const host = await hostForTest(generation, { patches: [{ id: 'local-feedback', disabled: true }] })
    const target = await storedAnswer(host)

    const rounds = await host.run(
      async (ctx, { entry, request }, { load }) => {
        const { apply, inject } = await load(entry)
        const seen = []
        for (let ticks = 0; ticks < 40; ticks++) {
          const fiber = ctx.plugin({ apply, inject })
          for (let tick = 0; tick < ticks; tick++) await Promise.resolve()
          const call = Promise.allSettled([ctx.get('messageFeedback')?.put(request)])
          await fiber.dispose()
          const [{ value }] = await call
          seen.push({ answered: value !== undefined, left: ctx.get('messageFeedback') !== undefined })
        }
        return seen
      },
      {
        entry: pathToFileURL(join(host.home.installedPackage, 'dist/index.js')).href,
        request: { ...target, rating: 'positive', ifVersion: null },
      },
    )

    // The rounds span the start: the first came before it, and the last after.
    expect([rounds[0].answered, rounds.at(-1).answered]).toEqual([false, true])
    expect(rounds.filter(({ left }) => left)).toEqual([])
    await expect.poll(() => readdir(dirname(host.home.database))).toEqual(['feedback.sqlite3'])
    expect(host.output).not.toContain('local-feedback:')
  })

  test('removing the plugin brings the stock one back and leaves only the database', async () => {
    const host = await hostForTest(generation, { stock: true })
    const target = await storedAnswer(host)
    await host.stop()
    const before = await filesIn(host.home)

    await host.home.plugin(['add', (await packTarball()).path])
    await host.boot()
    unwrap(await like(host, target))
    await host.stop()
    await host.home.plugin(['remove', 'dsh-local-feedback'])

    expect((await filesIn(host.home)).filter((path) => !before.includes(path))).toEqual([host.home.database])
    await host.boot()
    expect(await ratings(host, target)).toEqual([])
    expect((await like(host, target)).ok).toBe(true)
  })

  describe('local-feedback/changed', () => {
    test('is emitted once per commit, whatever other listeners do', async () => {
      const host = await hostForTest(generation)
      const target = await storedAnswer(host)
      await host.run((ctx, _, { state }) => {
        state.changes = []
        ctx.on('local-feedback/changed', () => {
          throw new Error('a listener threw')
        })
        ctx.on('local-feedback/changed', () => Promise.reject(new Error('a listener rejected')))
        ctx.on('local-feedback/changed', (change) => void state.changes.push(change))
      })

      const created = unwrap(await like(host, target))
      expect(await like(host, target, { ifVersion: created.version })).toEqual({ ok: true, value: created })
      expect((await like(host, target)).error.code).toBe('version-conflict')
      const edited = unwrap(await like(host, target, { note: 'Good.', ifVersion: created.version }))
      unwrap(await host.feedback.delete({ ...target, ifVersion: edited.version }))
      unwrap(await host.feedback.delete({ ...target, ifVersion: edited.version }))
      // Ends on a commit, so that an event too many would have to come before the last one.
      const again = unwrap(await like(host, target))

      const put = (item) => ({ kind: 'put', sessionId: target.sessionId, item })
      await expect
        .poll(() => host.run((_ctx, _, { state }) => state.changes))
        .toEqual([put(created), put(edited), { kind: 'delete', ...target }, put(again)])
      expect(await host.stop()).toBe(0)
    })
  })

  describe('the host boots, and every call rejects with the cause and the remedy,', () => {
    test('when the database is unreadable, which is left as it is', async () => {
      const home = await homeForTest(generation)
      const garbage = 'not a database\n'.repeat(1000)
      await mkdir(dirname(home.database))
      await writeFile(home.database, garbage)
      const host = await hostForTest(generation, { home })
      const target = await realAnswer(host)

      await expectEveryCallToReject(host, target, home.database, /backup/i)
      expect(await readFile(home.database, 'utf8')).toBe(garbage)

      await rm(home.database)
      expect((await like(host, target)).ok).toBe(true)
    })

    test('when the addon cannot load', async () => {
      const home = await homeForTest(generation)
      const dist = join(home.installedPackage, 'dist')
      const binaries = (await readdir(dist)).filter((name) => name.endsWith('.node'))
      await Promise.all(binaries.map((name) => writeFile(join(dist, name), 'not a shared library')))
      const host = await hostForTest(generation, { home })

      await expectEveryCallToReject(host, await realAnswer(host), /addon/i, /install/i)
    })

    test('when the host is not one that we recognise', async () => {
      const host = await hostForTest(generation, {
        patches: [{ id: 'session-persistence-jsonl', disabled: true }],
        plugins: [join(import.meta.dirname, 'plugins/unknown-persistence.mjs')],
      })

      await expectEveryCallToReject(host, { sessionId: 'any', messageId: 'any' }, /dsh/, /upgrade|update/i)
    })
  })
})
