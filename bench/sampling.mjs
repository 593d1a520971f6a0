/** Taking and summing up samples. It imports nothing, so that it also loads inside a host. */

/** The milliseconds that `work` takes, and what it gives. */
export async function timed(work) {
  const start = performance.now()
  const value = await work()
  return { ms: performance.now() - start, value }
}

/** The results of `times` calls, one after another. */
export async function repeat(times, work) {
  const results = []
  for (let index = 0; index < times; index++) results.push(await work(index))
  return results
}

/** `{ name: await work(value, name) }` for each entry of `subjects`, one after another. */
export async function forEachOf(subjects, work) {
  const results = {}
  for (const [name, subject] of Object.entries(subjects)) results[name] = await work(subject, name)
  return results
}

/**
 * Samples the subjects in turns, so that a slow spell of the machine hits them alike.
 * @param {(subject: any, round: number, name: string) => Promise<unknown>} sample Gives one sample or several.
 * @returns {Promise<Record<string, any[]>>} Each subject's samples.
 */
export async function interleave(rounds, subjects, sample) {
  const results = await repeat(rounds, (round) =>
    forEachOf(subjects, (subject, name) => sample(subject, round, name)),
  )
  return forEachOf(subjects, (_, name) => results.flatMap((result) => result[name]))
}

/** By nearest rank: of fewer than 100 samples, the 99th percentile is the largest. */
export const percentile = (samples, percent) =>
  samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * percent) / 100) - 1]

export const median = (samples) => percentile(samples, 50)

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0)
