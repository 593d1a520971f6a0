/** The queue of unrated turns, other raters' verdicts, and corrections. */
import { describe, expect, test } from 'vitest'
import { createSession, prompt, unwrap, WEB_GENERATIONS } from '../support/hosts.mjs'
import {
  actionsOf,
  appForSuite,
  button,
  choose,
  chosenThumb,
  failCalls,
  focusOf,
  holdCalls,
  noteField,
  openConversation,
  openRatings,
  openRatingsOf,
  openRatingsTab,
  questionsOf,
  rowsOf,
  seriousViolations,
  textOf,
} from './app.mjs'

describe.each(WEB_GENERATIONS)('the queue, raters and corrections on dsh %s', (generation) => {
  const app = appForSuite(generation)
  const remote = () => app.host.remote.namespace('localFeedback')
  const recordsOf = (session) => async () => (await remote().list({ filter: { session } })).ratings

  async function openQueue(page, ratings) {
    await button(ratings, 'Rate the rest').press('Enter')
    const queue = page.getByRole('region', { name: 'Unrated turns' })
    const showing = (request) => queue.getByText(request, { exact: true }).waitFor()
    return { queue, showing }
  }

  test('keys alone rate, note, skip, go back and undo, with the whole turn on screen', async () => {
    const sessionId = await createSession(app.host, { agentPreset: 'standard' })
    const replies = [
      { toolCalls: [{ name: 'read', input: { file_path: 'absent.conf' } }] },
      { text: 'Done.' },
    ]
    const turns = []
    for (const request of ['First', 'Second', 'Third'])
      turns.push(await prompt(app.host, sessionId, request, { replies }))
    const stored = () =>
      expect.poll(async () => {
        const { items } = unwrap(await app.host.feedback.list({ sessionId }))
        return turns.map(({ messageId }) => items.find((item) => item.messageId === messageId))
      })
    const page = await app.open()
    const press = (key) => page.keyboard.press(key)
    const ratings = await openRatings(page)
    const { queue, showing } = await openQueue(page, ratings)

    await showing('Third')
    expect(await textOf(queue)()).toMatch(/1 of 3.*read\s+absent\.conf\s*Failed.*Done\./s)
    await press('g')
    await showing('Second')
    await press('s')
    await showing('First')
    await press('n')
    await noteField(queue).and(page.locator(':focus')).waitFor()
    await page.keyboard.type('gives up, so bad')
    expect(await seriousViolations(page)).toEqual([])
    await press('Escape')
    await press('b')
    await showing('That was the last one')
    await stored().toMatchObject([
      { rating: 'negative', note: 'gives up, so bad' },
      undefined,
      { rating: 'positive' },
    ])

    await press('p')
    await press('p')
    await showing('Second')
    await press('b')
    await showing('First')
    await press('u')
    await showing('Second')
    await queue.getByText('Rating removed').waitFor()
    await stored().toMatchObject([{ rating: 'negative' }, undefined, { rating: 'positive' }])

    await press('Escape')
    await expect.poll(questionsOf(ratings)).toEqual(['First', 'Third'])
    await expect.poll(focusOf(page)).toBe('Rate the rest')
  })

  test('a key shows the next turn without waiting for the host, and a thumb that fails is reported', async () => {
    const conversation = await app.conversation(14)
    // Seeded turns can end in the same millisecond, so their order is the host's to give.
    const { turns } = await remote().unrated({ filter: { session: conversation.sessionId } })
    const requests = turns.map(({ exchange }) => exchange.question)
    const page = await app.open()
    await openConversation(page, conversation)
    const { queue, showing } = await openQueue(page, await openRatingsTab(page))
    await showing(requests[0])
    const held = [await holdCalls(page, 'localFeedback/rate'), await holdCalls(page, 'localFeedback/unrated')]

    for (const request of requests.slice(1, 10)) {
      await page.keyboard.press('g')
      await showing(request)
    }
    expect(await conversation.stored()).toEqual([])
    for (const { release } of held) release()
    await expect.poll(conversation.stored).toHaveLength(9)
    await queue.getByText('10 of 14').waitFor()

    await failCalls(page, 'localFeedback/rate')
    await page.keyboard.press('b')
    await showing(requests[10])
    await expect.poll(textOf(queue.getByRole('alert'))).toContain('Not saved: dsh is not answering')
    await button(queue, /^Show the turn/).click()
    await showing(requests[9])
  })

  test('others’ verdicts show under the answer and on the page, and a thumb changes only the user’s', async () => {
    const conversation = await app.conversation(2)
    const { sessionId, targets } = conversation
    for (const { messageId } of targets) {
      unwrap(
        await remote().rate({ sessionId, messageId, rater: 'ci', rating: 'negative', note: '2 tests fail' }),
      )
    }
    const theirs = await recordsOf(sessionId)()
    const page = await app.open()
    await openConversation(page, conversation)
    await expect.poll(textOf(actionsOf(page))).toMatch(/ci: Bad\s+2 tests fail/)
    expect(await chosenThumb(actionsOf(page))).toBeUndefined()

    await button(actionsOf(page), 'Good response').click()
    await expect
      .poll(recordsOf(sessionId))
      .toEqual([expect.objectContaining({ rating: 'positive' }), ...theirs])
    expect(await seriousViolations(page)).toEqual([])

    const ratings = await openRatingsOf(conversation, page)
    const thumbsInRows = () =>
      expect.poll(() =>
        rowsOf(ratings).evaluateAll((rows) => rows.map((row) => row.querySelectorAll('.lf-thumb').length)),
      )
    await thumbsInRows().toEqual([2, 0, 0])
    await choose(ratings, 'Group by', 'Good answers by rater')
    await ratings.getByText('agrees with you on 0 of 1').waitFor()
    await choose(ratings, 'Rater', 'ci')
    await thumbsInRows().toEqual([0, 0])
    await choose(ratings, 'Rater', 'You')
    await thumbsInRows().toEqual([2])
    await choose(ratings, 'Rater', 'All raters')
    await ratings.getByLabel('Disputed').check()
    await expect.poll(questionsOf(ratings)).toEqual(['Question 1.', 'Question 1.'])
  })

  test('a correction starts from the answer, is a draft like a note, shows as a diff, and outlasts a flip', async () => {
    const { page, actions, sessionId } = await app.openRated({ rating: 'negative' })
    const field = page.getByRole('textbox', { name: 'What it should have said' })
    const stored = () => expect.poll(recordsOf(sessionId))
    await button(actions, 'Add a note').click()
    await button(actions, 'Write what it should have said').click()
    expect(await field.inputValue()).toBe('Answer 1.')
    await field.fill('Answer one.')
    expect(await seriousViolations(page)).toEqual([])
    await page.reload()
    await button(actions, /Unsaved note/).click()
    await button(actions, 'Save').click()
    await stored().toMatchObject([{ correction: 'Answer one.' }])

    const row = rowsOf(await openRatingsTab(page))
    await button(row, 'Turn and history').click()
    await expect.poll(textOf(row.locator('.lf-details'))).toMatch(/Correction.*Correction written/s)
    expect([await row.locator('del').innerText(), await row.locator('ins').innerText()]).toEqual([
      expect.stringMatching(/^1/),
      expect.stringMatching(/^one/),
    ])
    await button(row, 'Good response').click()
    await stored().toMatchObject([{ rating: 'positive', correction: 'Answer one.' }])
    await button(row, /Corrected/).click()
    await row.getByText('It is kept, but not used').first().waitFor()
    await field.fill('')
    await button(row, 'Save').click()
    await stored().toEqual([expect.not.objectContaining({ correction: expect.anything() })])
  })
})
