/** The Ratings page in a browser. */
import { measurePage } from '../page.mjs'
import { count, figure, printTable } from '../report.mjs'

export async function page({ generation, size }) {
  const { timings, gzippedBytes } = await measurePage({ generation, runs: size(9, 3) })
  printTable(
    `The Ratings page, ${figure(gzippedBytes / 1000)} kB gzipped, dsh ${generation} (ms from the click)`,
    timings.map(({ ratings, rowsMs, textMs, chartsMs }) => ({
      Ratings: count(ratings),
      Rows: figure(rowsMs),
      'Their text': figure(textMs),
      Charts: figure(chartsMs),
    })),
  )
}
