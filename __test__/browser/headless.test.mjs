import { expect, test } from 'vitest'
import { cli } from '../support/cli.mjs'
import { browserForTest, hostForTest, openApp } from '../support/hosts.mjs'

test('a turn run in the headless profile is rated from the terminal, and shows on the open page', async () => {
  const host = await hostForTest('0.2')
  const { home, model } = host
  const { page, pageErrors } = await openApp(await browserForTest(), host)
  await page.getByRole('button', { name: 'Ratings', exact: true }).click()

  model.script({ text: 'Three of them.' })
  await home.headless(model, 'How many files are there?')
  const rated = await cli(home, ['rate', 'down', '--note', 'It did not look.'], { cwd: home.workspace })

  expect(rated).toMatchObject({ exitCode: 0 })
  expect(rated.stdout + rated.stderr).toContain('How many files are there?')
  const row = () => page.locator('li.lf-row').allTextContents()
  await expect.poll(row).toEqual([expect.stringContaining('How many files are there?')])
  expect(await row()).toEqual([expect.stringContaining('It did not look.')])
  expect(pageErrors).toEqual([])
})
