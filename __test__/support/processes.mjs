/** Other processes on a home's database, each ended with the test that asked for it. */
import { createInterface } from 'node:readline'
import { execa } from 'execa'
import { onTestFinished } from 'vitest'
import { ServiceProcess } from './service-process.mjs'

/** `ServiceProcess.start` for one test. */
export async function processForTest(home, options) {
  const service = await ServiceProcess.start(home, options)
  onTestFinished(() => service.close())
  return service
}

const SQL_SHELL = `
import { createInterface } from 'node:readline'
import { DatabaseSync } from 'node:sqlite'
using db = new DatabaseSync(process.argv[1], { timeout: 10_000, returnArrays: true })
for await (const statement of createInterface(process.stdin)) {
  console.log(JSON.stringify(db.prepare(statement).all()))
}
`

/** Somebody else's program with a database open. `run` takes statements and gives the last one's rows. */
export function otherProgram(path) {
  const shell = execa(process.execPath, ['--input-type=module', '--eval', SQL_SHELL, path])
  const replies = createInterface(shell.stdout)[Symbol.asyncIterator]()
  const close = () => {
    shell.stdin.end()
    return shell
  }
  onTestFinished(close)
  return {
    close,
    async run(...statements) {
      let rows
      for (const statement of statements) {
        shell.stdin.write(`${statement}\n`)
        rows = JSON.parse((await replies.next()).value)
      }
      return rows
    },
  }
}

/** Runs statements in another program, which then ends. */
export async function runSql(path, ...statements) {
  const program = otherProgram(path)
  return program.run(...statements).finally(program.close)
}
