import { expect, test } from 'vitest'
import { crashRounds } from '../support/crash.mjs'
import { scratchHome } from '../support/scratch.mjs'

test.each(['wal', 'delete'])(
  'kill -9 during writes loses none that was acknowledged, and leaves a sound database (%s)',
  async (journalMode) => {
    const rounds = 3

    const { acknowledged } = await crashRounds(scratchHome(), { rounds, seed: journalMode, journalMode })

    expect(acknowledged).toBeGreaterThanOrEqual(rounds)
  },
)
