/** The command line, run as a user runs it. */
import { fileURLToPath } from 'node:url'
import { execa } from 'execa'

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url))

export const parseLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))

/**
 * Starts a command on `home`, whose scratch folder is its working directory and its user's home folder.
 * Gives execa's subprocess, which resolves to `{ exitCode, stdout, stderr }` whatever the exit code.
 */
export function cli(home, args, { env, launcher = [], ...options } = {}) {
  const [program, ...rest] = [...launcher, process.execPath, CLI, ...args]
  return execa(program, rest, {
    cwd: home.scratch,
    env: { DSH_HOME: home.path, HOME: home.scratch, USERPROFILE: home.scratch, ...env },
    reject: false,
    stripFinalNewline: false,
    ...options,
  })
}

/** The objects that a command prints with `--json`. Throws unless it exits with `exitCode`. */
export async function cliJson(home, args, { exitCode = 0, ...options } = {}) {
  const result = await cli(home, ['--json', ...args], options)
  if (result.exitCode !== exitCode) {
    throw new Error(`\`${args.join(' ')}\` exited with ${result.exitCode}:\n${result.stderr}${result.stdout}`)
  }
  return parseLines(result.stdout)
}
