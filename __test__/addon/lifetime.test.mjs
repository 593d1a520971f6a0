import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'

import { scratchHome } from '../support/scratch.mjs'

/** Resolves only if the script exits by itself, and with code 0. */
async function run(script, ...args) {
  const path = fileURLToPath(new URL(`scripts/${script}`, import.meta.url))
  const database = scratchHome().database
  return promisify(execFile)(process.execPath, [path, database, ...args], { timeout: 25_000 })
}

test.each(['close', 'leave open'])('a script that rates exits by itself: %s', async (ending) => {
  expect(await run('rate-once.mjs', ending)).toEqual({ stdout: 'positive\n', stderr: '' })
})

test('terminating workers in the middle of their calls does not crash the process', async () => {
  expect(await run('terminate-workers.mjs')).toEqual({
    stdout: '12 terminated, and a put still works\n',
    stderr: '',
  })
})
