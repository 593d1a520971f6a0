/** Kills a writing service many times over: `node scripts/crash-rounds.mjs [--rounds 200] [--journal-mode wal]`. */
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { crashRounds } from '../__test__/support/crash.mjs'

const { values } = parseArgs({
  options: {
    rounds: { type: 'string', default: '200' },
    'journal-mode': { type: 'string', default: 'wal' },
    seed: { type: 'string', default: 'crash' },
  },
})
const rounds = Number(values.rounds)
if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds: expected a positive whole number')

// A failure leaves the folder behind, to be looked at.
const path = await mkdtemp(join(tmpdir(), 'dsh-local-feedback-crash-'))
const database = join(path, 'local-feedback', 'feedback.sqlite3')
console.log(`Writing to ${database}`)
const { acknowledged, committedUnanswered } = await crashRounds(
  { path, scratch: path, sessions: join(path, 'sessions'), database },
  { rounds, seed: values.seed, journalMode: values['journal-mode'] },
)
await rm(path, { recursive: true })

console.log(
  `${rounds} kills: all ${acknowledged} acknowledged writes held, and the database was sound each time. ` +
    `${committedUnanswered} more were committed but not yet answered.`,
)
