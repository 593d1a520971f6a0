/** Dataset rows, and short ways to say what they should hold. */
import { expect } from 'vitest'
import { parseLines } from './cli.mjs'
import { collectExport } from './rated-home.mjs'

export const BASH = { name: 'bash', description: 'Runs a command', parameters: { type: 'object' } }
export const TOOLS = [{ type: 'function', function: BASH }]

export const system = (content) => ({ role: 'system', content })
export const user = (content) => ({ role: 'user', content })
export const assistant = (content, fields) => ({ role: 'assistant', content, ...fields })
export const said = (messages) => messages.map(({ content }) => content)

/** Adds a step that says `text` and runs it as a command, then the result. Gives the step's id. */
export function run(log, text, result = `${text} ran`) {
  const id = `${log.id}-call-${log.events.length}`
  const step = log.answer(text, {
    calls: [{ id, name: 'bash', arguments: JSON.stringify({ command: text }) }],
  })
  log.toolResult(id, result)
  return step
}

const idsByReason = (groups) =>
  Object.fromEntries(groups.map(({ reason, examples }) => [reason, examples.map(({ id }) => id)]))

/** The rows of an export, and by reason the ids of the ratings that gave none or, if any did, only some. */
export function summary({ text, report }) {
  const rows = parseLines(text)
  expect(report.rows).toBe(rows.length)
  return {
    rows,
    leftOut: idsByReason(report.skipped),
    partial: report.partial && idsByReason(report.partial),
  }
}

export const fromFiles = async (home, format, options) =>
  summary(await collectExport(home.ratings.export({ format, ...options })))

/** As `fromFiles`, and asking the host must give the same. */
export async function dataset(home, format, options) {
  const file = await collectExport(home.ratings.export({ format, ...options }))
  expect(await collectExport(home.service.ratings.export({ format, ...options }))).toEqual(file)
  return summary(file)
}
