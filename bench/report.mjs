/** Markdown tables on standard output, and progress on standard error. */
import { median, percentile } from './sampling.mjs'

/** The rows that missed their goals so far. */
export const missed = []

export const progress = (message) => console.error(`… ${message}`)
export const count = (number) => number.toLocaleString('en')
export const figure = (number) => number.toLocaleString('en', { maximumSignificantDigits: 3 })

const times = (ratio) => `${figure(ratio)}x`
const spread = (samples) =>
  samples.length > 1 ? `${figure(median(samples))} / ${figure(percentile(samples, 99))}` : figure(samples[0])

/** Prints rows whose keys are the column headings. A column with no value in any row is left out. */
export function printTable(title, rows) {
  const columns = Object.keys(rows[0]).filter((column) => rows.some((row) => row[column] !== undefined))
  const lines = [
    columns,
    columns.map((_, index) => (index === 0 ? '---' : '---:')),
    ...rows.map((row) => columns.map((column) => row[column] ?? '')),
  ]
  console.log(`### ${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('')}`)
  for (const { Work, Ratio, Added, Goal, Result } of rows) {
    if (Result === MISSED) missed.push(`${title}: ${Work}: ${Ratio ?? Added}, goal ${Goal}`)
  }
}

const MISSED = '**missed**'
const verdict = (goal, Goal, met) => ({
  Goal: goal && Goal,
  Result: goal && (met ? 'met' : MISSED),
})

/** A row whose `goal` is the least that ours must be faster by. `perSecond` samples are rates, not times. */
export function speedup(Work, { stock, ours }, { floor, goal, perSecond }) {
  const ratio = perSecond ? median(ours) / median(stock) : median(stock) / median(ours)
  const summary = perSecond ? (samples) => figure(median(samples)) : spread
  return {
    Work,
    n: ours.length,
    Stock: summary(stock),
    Ours: summary(ours),
    Floor: floor && figure(floor),
    Ratio: times(ratio),
    ...verdict(goal, `≥ ${goal}x`, ratio >= goal),
  }
}

/** A row whose `goal` is the most that `measured` may be of `reference`. */
export function multiple(Work, measured, reference, goal) {
  const ratio = median(measured) / median(reference)
  return {
    Work,
    n: measured.length,
    Measured: spread(measured),
    Reference: spread(reference),
    Ratio: times(ratio),
    ...verdict(goal, `≤ ${goal && times(goal)}`, ratio <= goal),
  }
}

/** A row whose `goal` is what ours must add less than. */
export function overhead(Work, { stock, ours }, goal, unit) {
  const added = median(ours) - median(stock)
  return {
    Work,
    n: ours.length,
    Without: spread(stock),
    With: spread(ours),
    Added: `${figure(added)} ${unit}`,
    ...verdict(goal, `< ${goal} ${unit}`, added < goal),
  }
}
