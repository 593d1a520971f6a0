/** The direct reader trusts a log only if it knows each kind of event in it, so it must know what the hosts do. */
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { MessageFeedbackService } from '../../dist/index.js'
import { Host } from '../support/hosts.mjs'
import { writeAnswers } from '../support/log-files.mjs'
import { scratchHome } from '../support/scratch.mjs'

/** For each format, the kinds of event that a host accepts in it. */
const known = {}

async function exportsOf(generation, ...lists) {
  const host = await Host.start(generation, { stock: true })
  const read = ([from, name]) =>
    host.run(async (ctx, list) => [...(await ctx.loader.import(list.from))[list.name]], { from, name })
  return Promise.all(lists.map(read)).finally(() => host.dispose())
}

beforeAll(async () => {
  const current = ['@deepseek-ai/dsh-session', 'KNOWN_SESSION_EVENT_TYPES']
  const released = ['@deepseek-ai/dsh-session-format-v1-to-v2', 'RELEASED_V2_EVENT_TYPES']
  const [[zero], [three, two], [four]] = await Promise.all([
    exportsOf('0.1', current),
    exportsOf('0.1.5', current, released),
    exportsOf('0.2', current),
  ])
  // The step from format 2 to 3 admits the stock plugin's events beside that list.
  const feedback = ['feedback/message-put', 'feedback/message-delete']
  Object.assign(known, { 0: zero, 2: [...two, ...feedback], 3: three, 4: four })
})

/** Data that passes for an event of any kind. */
const message = { id: 'other', content: [] }
const DATA = { ...message, message, header: {} }

test.each([0, 2, 3, 4])('in format %i, the reader knows the hosts’ kinds and no others', async (format) => {
  const home = scratchHome()
  const host = {
    logs: { root: home.sessions, fileName: 'session.v4.jsonl' },
    locate: async () => null,
    flush: async () => 'not-live',
    read: () => Promise.reject(new Error('asked the host')),
  }
  const service = new MessageFeedbackService({ path: home.database, maxNoteBytes: 1, host })
  onTestFinished(() => service.close())

  const trusted = []
  for (const type of new Set([...Object.values(known).flat(), 'made/up'])) {
    const [target] = writeAnswers(home, type, 1, { format, events: [{ type, data: DATA }] })
    const put = await service.put({ ...target, rating: 'positive', ifVersion: null }).catch(() => undefined)
    if (put?.ok) trusted.push(type)
  }

  expect(trusted.toSorted()).toEqual(known[format].toSorted())
})
