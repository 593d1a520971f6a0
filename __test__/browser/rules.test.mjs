import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { WEB_GENERATIONS } from '../support/hosts.mjs'
import {
  actionsOf,
  appForSuite,
  button,
  choose,
  noteField,
  openConversation,
  openRatings,
  questionsOf,
  seriousViolations,
  textOf,
  typeNote,
} from './app.mjs'

const RULE = 'Run the tests <b>first</b>.'

describe.each(WEB_GENERATIONS)('tags and rules on dsh %s', (generation) => {
  const app = appForSuite(generation)
  let conversation

  function fileForTest(name) {
    const path = join(app.host.home.workspace, name)
    onTestFinished(() => rmSync(path, { force: true }))
    return path
  }

  beforeAll(async () => {
    conversation = await app.conversation(4)
    await conversation.rate(1, { rating: 'negative', note: 'A private remark #Untested' })
    await conversation.rate(2, { rating: 'negative', note: '#untested and #unclear' })
    await conversation.rate(3, { rating: 'negative', note: '太长了#啰嗦' })
    await conversation.rate(4, { rating: 'positive' })
  })

  test('the editor completes the tags in use, by keyboard and by mouse', async () => {
    const page = await app.open()
    await openConversation(page, conversation)
    const options = page.getByRole('listbox', { name: 'Tags in use' }).getByRole('option')
    await typeNote(actionsOf(page, 4), 'C# #UN')
    await expect.poll(() => options.allInnerTexts()).toEqual(['#untested', '#unclear'])
    expect(await seriousViolations(page)).toEqual([])
    for (const key of ['ArrowDown', 'Tab', '#']) await page.keyboard.press(key)
    await options.getByText('#啰嗦').click()

    await page.keyboard.type('#u')
    await options.first().waitFor()
    await page.keyboard.press('Escape')
    await expect.poll(() => options.count()).toBe(0)
    expect(await noteField(page).inputValue()).toBe('C# #unclear #啰嗦 #u')
  })

  test('a disliked answer becomes a rule only as it was shown, and not over an edit', async () => {
    const [page, file] = [await app.open(), fileForTest('AGENTS.md')]
    await openConversation(page, conversation)
    await button(actionsOf(page, 1), 'Make a rule').click()
    expect(await button(actionsOf(page, 4), 'Make a rule').count()).toBe(0)
    const form = page.getByRole('dialog', { name: 'Make a rule' })
    await form.getByText('go to the model with every request').waitFor()
    expect(await form.getByRole('textbox').inputValue()).toBe('')
    await form.getByRole('textbox').fill(RULE)
    await choose(form, 'File', 'AGENTS.md (shared)')
    await button(form, 'Show the change').click()
    await button(form, 'Add the rule').waitFor()
    expect(existsSync(file)).toBe(false)

    writeFileSync(file, '# Mine\n')
    await button(form, 'Add the rule').click()
    await expect.poll(textOf(form.getByRole('alert'))).toMatch(/edited meanwhile/)
    await button(form, 'Show the change').click()
    await button(form, 'Add the rule').waitFor()
    const shown = await form.locator('.lf-diff > span').allTextContents()
    expect(await seriousViolations(page)).toEqual([])
    await button(form, 'Add the rule').click()
    await form.getByText(`Added to ${file}`).waitFor()
    expect(readFileSync(file, 'utf8')).toBe(shown.map((line) => `${line.slice(1)}\n`).join(''))
    expect(shown[2]).toContain(`+- ${RULE} <!-- #untested `)
  })

  test('the page charts complaints, points out one with no rule, and tells whether its rule worked', async () => {
    const [page, file] = [await app.open(), fileForTest('AGENTS.local.md')]
    const ratings = await openRatings(page)
    const chart = ratings.getByRole('list', { name: 'Commonest complaints' })
    const rules = ratings.getByRole('figure', { name: 'Rules' })
    await expect
      .poll(textOf(chart.locator('li > :is(button, strong)')))
      .toBe('#untested\n2\n#unclear\n1\n#啰嗦\n1')
    await button(chart, '#untested').click()
    await expect.poll(questionsOf(ratings)).toEqual(['Question 2.', 'Question 1.'])
    await button(ratings, 'Clear filters').click()

    await rules.getByText('#untested came up 2 times and has no rule.').waitFor()
    await button(rules, 'Make a rule: #untested').click()
    await rules.getByRole('textbox').fill(RULE)
    for (const step of ['Show the change', 'Add the rule', 'Close']) await button(rules, step).click()
    await expect.poll(textOf(rules)).toContain('2 of 4 rated turns before. No turn since')
    expect(await rules.innerText()).not.toContain('has no rule')
    expect(await seriousViolations(page)).toEqual([])

    await button(rules, `Remove: ${RULE}`).click()
    await button(rules, 'Remove the rule').click()
    await rules.getByText('has no rule').waitFor()
    expect(existsSync(file)).toBe(false)
  })

  test('a damaged block is named, in Chinese too', async () => {
    writeFileSync(fileForTest('AGENTS.local.md'), '<!-- dsh-local-feedback:rules -->\n')
    const page = await app.open({ locale: 'zh-CN' })
    await button(page, '评价').click()
    const alert = page.getByRole('figure', { name: '规则' }).getByRole('alert')
    await expect.poll(textOf(alert)).toMatch(/^未做任何改动：.*AGENTS\.local\.md.*line 1 opens it/)
  })
})
