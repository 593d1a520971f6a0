import { expect, test } from 'vitest'
import { cli, cliJson } from '../support/cli.mjs'
import { ratedHome } from '../support/rated-home.mjs'

async function taggedHome() {
  const home = ratedHome()
  await home.seed([
    { rating: 'negative', note: '#Verbose and #untested, so #verbose' },
    { rating: 'negative', note: '太长了#VERBOSE，#啰嗦' },
    { rating: 'positive', note: 'not #verbose now' },
    { rating: 'negative', note: 'see #12 and `#verbose`' },
    { rating: 'negative', note: '#verbose-ish' },
    { rating: 'positive' },
  ])
  return home
}

test('a tag filters by the whole word, in any case, with or without its sign', async () => {
  const home = await taggedHome()
  const ids = async (tag) => (await cliJson(home, ['list', '--tag', tag])).map(({ id }) => id)

  expect(await ids('verbose')).toEqual([3, 2, 1])
  expect(await ids('#VERBOSE')).toEqual([3, 2, 1])
  expect(await ids('啰嗦')).toEqual([2])
  expect((await cli(home, ['export', '--tag', 'untested'])).stdout.trim().split('\n')).toHaveLength(1)
  expect(await cli(home, ['list', '--tag', '12'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('tag: "12" is not a tag'),
  })
})

test('by tag, an answer counts once under each tag of its note as it is now', async () => {
  const home = await taggedHome()
  const counts = async () =>
    (await cliJson(home, ['stats', '--by', 'tag'])).map(({ key, positive, negative }) => [
      key,
      positive,
      negative,
    ])

  expect(await counts()).toEqual([
    ['verbose', 1, 2],
    [undefined, 1, 1],
    ['untested', 0, 1],
    ['verbose-ish', 0, 1],
    ['啰嗦', 0, 1],
  ])
  expect(await home.ratings.stats({ by: 'tag' })).toMatchObject({ positive: 2, negative: 4 })
  await cli(home, ['delete', '1'])
  expect((await counts()).flat()).not.toContain('untested')
})
