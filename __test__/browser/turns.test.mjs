/** Reviewing, finding and exporting turns that a real agent loop took. */
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { runCommand, seedRatings } from '../../rig/seed.mjs'
import { createSession, forkSession, prompt, unwrap, WEB_GENERATIONS } from '../support/hosts.mjs'
import {
  appForSuite,
  button,
  choose,
  holdCalls,
  openRatings,
  questionsOf,
  rowsOf,
  searchField,
  seriousViolations,
  textOf,
} from './app.mjs'

const REQUEST = 'Move the server to 9090.'
const STEER = 'Leave the host name alone.'
const KEY = ['sk', 'Zq7'.repeat(4) + Math.PI.toString(36).slice(2).repeat(2)].join('-')

const read = (file) => ({ name: 'read', input: { file_path: file } })
const edit = { name: 'edit', input: { file_path: 'server.conf', old_string: '8080', new_string: '<b>9090' } }
const STEPS = [
  { toolCalls: [read('long.txt'), read('server.conf')], usage: { input: 1000, output: 10 } },
  { toolCalls: [read('absent.conf')], steer: STEER, usage: { input: 2000, output: 20 } },
  { toolCalls: [edit], usage: { input: 3000, output: 30 } },
  { text: 'Done.', usage: { input: 4000, output: 40 } },
]

describe.each(WEB_GENERATIONS)('turns on the Ratings page of dsh %s', (generation) => {
  const app = appForSuite(generation)
  let worked

  const rate = async (sessionId, { messageId }, opinion) =>
    unwrap(await app.host.feedback.put({ sessionId, messageId, ifVersion: null, ...opinion }))

  beforeAll(async () => {
    const { host } = app
    await writeFile(join(host.home.workspace, 'long.txt'), 'One of many lines.\n'.repeat(1000))
    await writeFile(join(host.home.workspace, 'server.conf'), `key = ${KEY}\nport = 8080\n`)
    const sessionId = await createSession(host, { agentPreset: 'standard' })
    const replies = [{ text: 'Greetings.', usage: { input: 90, output: 10 } }]
    await rate(sessionId, await prompt(host, sessionId, 'Say hello.', { replies }), {
      rating: 'negative',
      note: 'Stiff',
    })
    worked = await prompt(host, sessionId, REQUEST, { replies: STEPS })
    await rate(sessionId, worked, { rating: 'positive' })
  })

  test.each(['light', 'dark'])(
    'a row sums the turn up and its details give all of it, accessibly in %s',
    async (colorScheme) => {
      const page = await app.open({ colorScheme })
      const row = rowsOf(await openRatings(page)).first()
      await expect.poll(textOf(row.locator('.lf-summary'))).toBe('read 3 (1 failed), edited server.conf')
      await button(row, 'Turn and history').click()

      const entries = row.getByRole('list', { name: 'The turn' }).getByRole('listitem')
      await expect
        .poll(async () => (await entries.allInnerTexts()).map((text) => text.replaceAll(/\s+/g, ' ').trim()))
        .toEqual([
          `Request ${REQUEST}`,
          'read long.txt',
          'read server.conf',
          expect.stringMatching(/^read absent\.conf ?Failed$/),
          `Steer ${STEER}`,
          `edit server.conf server.conf: +1 −1 key = ${KEY} -port = 8080 +port = <b>9090`,
          'Answer Done.',
        ])
      expect(await textOf(row.locator('.lf-figures'))()).toMatch(
        /^4 steps · 10,000 tokens in · 100 tokens out · [\d.]+ s$/,
      )
      await entries.nth(1).locator('summary').click()
      expect(await textOf(entries.nth(1))()).toMatch(/Result.*One of many lines.*Characters cut: [\d,]+/s)
      expect(await seriousViolations(page)).toEqual([])
    },
  )

  test('the search finds a rating by any part of its turn, shows where, and can be cancelled', async () => {
    const page = await app.open()
    const ratings = await openRatings(page)
    const places = {
      STIFF: /^In the note Stiff$/,
      'host name': /^In the request .*Leave the host name alone/s,
      greetings: /^In the answer Greetings\.$/,
      'absent.c': /^In a call of read .*absent\.conf/,
    }
    for (const [words, place] of Object.entries(places)) {
      await searchField(ratings).fill(words)
      await expect.poll(textOf(ratings.locator('.lf-match'))).toMatch(place)
      expect((await textOf(ratings.locator('mark'))()).toLowerCase()).toBe(words.toLowerCase())
    }
    expect(await seriousViolations(page)).toEqual([])

    const { arrived, release } = await holdCalls(page, 'localFeedback/list')
    await searchField(ratings).fill('hello')
    await arrived
    const aborted = page.waitForEvent('requestfailed', (request) =>
      request.url().endsWith('localFeedback/list'),
    )
    await button(ratings, 'Cancel').click()
    await aborted
    await ratings.getByRole('heading', { name: 'Search cancelled' }).waitFor()
    release()
    await button(ratings, 'Search again').click()
    await expect.poll(questionsOf(ratings)).toEqual(['Say hello.'])
  })

  test('the chart gives medians by model and by tool, and a tool narrows the rows', async () => {
    const ratings = await openRatings(await app.open())
    const bars = (name) =>
      expect.poll(() => ratings.getByRole('list', { name }).locator('li').allTextContents())
    await bars('Good answers by model').toEqual([
      expect.stringMatching(/median [\d.]+ steps · 5,100 tokens · [\d.]+ s50%/),
    ])

    await choose(ratings, 'Group by', 'Good answers by tool')
    await bars('Good answers by tool').toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^edit median 4 steps · 10,100 tokens .* s100%/),
        expect.stringMatching(/^No tool median 1 step · 100 tokens .* s0%/),
      ]),
    )
    await button(ratings, 'More filters').click()
    await choose(ratings, 'Tool', 'edit')
    await expect.poll(questionsOf(ratings)).toEqual([expect.stringContaining(REQUEST)])
  })

  test('the export takes each option of the command line, previews its first row, and names what it left out', async () => {
    const page = await app.open()
    const ratings = await openRatings(page)
    await button(ratings, 'Export').click()
    const menu = ratings.getByRole('dialog')
    const outcome = menu.getByRole('group', { name: 'Outcome' })
    const format = (name) => menu.getByRole('radio', { name: new RegExp(`${name}$`) }).check()
    const exported = async (flags) =>
      (await runCommand(app.host, 'export', '--format', ...flags)).stdout.trim()
    const flags = ['sft']
    async function expectAsTheCommand(...more) {
      flags.push(...more)
      const [download] = await Promise.all([page.waitForEvent('download'), button(menu, 'Download').click()])
      const content = (await readFile(await download.path(), 'utf8')).trim()
      expect(content, flags.join(' ')).toBe(await exported(flags))
      await outcome.waitFor()
      return content
    }

    await button(menu, 'Preview').click()
    await expect.poll(() => outcome.locator('pre').textContent()).toContain('\n')
    expect(await exported(['csv'])).toContain((await outcome.locator('pre').textContent()).trim())
    await format('sft')
    await button(menu, 'Preview').click()
    await expect.poll(textOf(outcome)).toMatch(/system.*Say hello.*assistant\s*weight 1\s*edit\(\)/s)
    expect((await outcome.locator('pre').last().textContent()).trim()).toBe(await exported(flags))
    expect(await seriousViolations(page)).toEqual([])

    expect(await expectAsTheCommand()).not.toContain(KEY)
    await outcome.getByText('Rated bad').click()
    expect(await textOf(outcome)()).toMatch(
      /Estimated tokens.*Removed: .*Left out:\s+Rated bad\s*1\s+#1 Say hello\./s,
    )

    await menu.getByRole('textbox').fill('host name\n\n9090\n')
    await menu.getByLabel('Turns to keep').fill('1')
    await menu.getByLabel('Include ids').check()
    await menu.getByLabel('Include reasoning').check()
    await choose(menu, 'Steps to learn', 'The answer alone')
    await choose(menu, 'Arguments of calls', 'As an object')
    const own = ['--redact', 'host name', '--redact', '9090']
    await expectAsTheCommand(
      ...'--turns 1 --metadata --reasoning --steps last --tool-arguments object'.split(' '),
      ...own,
    )
    flags.length -= own.length
    await menu.getByLabel('Remove secrets').uncheck()
    expect(await expectAsTheCommand('--no-redact')).toContain(KEY)

    const inTraining = (
      await runCommand(app.host, 'export', '--format', 'sft', '--split', 'train').catch(() => ({}))
    ).stdout
    await menu.getByLabel('Most tokens in a row').fill('10')
    await button(menu, 'Preview').click()
    await expect.poll(textOf(outcome)).toMatch(/Nothing to download.*Longer than the most tokens/s)
    await menu.getByLabel('Most tokens in a row').fill('')
    await choose(menu, 'Split', inTraining ? 'Validation' : 'Training')
    await button(menu, 'Preview').click()
    await expect.poll(textOf(outcome)).toMatch(/Nothing to download.*In the other split/s)
  })

  test('copies rated both ways, and logs that could not be searched, are reported', async () => {
    await rate(await forkSession(app.host, worked.sessionId), worked, { rating: 'negative' })
    await seedRatings(app.host, [
      { sessionId: 'gone', sessionCreatedAt: 1, messageId: 'm', rating: 'negative', createdAt: 1 },
    ])
    const ratings = await openRatings(await app.open())
    await ratings.getByText('rated both good and bad in forks, which count for neither: 1.').waitFor()

    await searchField(ratings).fill('hello')
    await expect.poll(textOf(ratings)).toContain('their logs could not be searched: 1.')
    expect(await questionsOf(ratings)()).toEqual(['Say hello.'])
  })
})
