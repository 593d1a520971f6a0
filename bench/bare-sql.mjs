/** What someone would type into `sqlite3` to search and to count. */
import { DatabaseSync } from 'node:sqlite'
import { pathToFileURL } from 'node:url'

const SEARCH = `SELECT r.*, n.text FROM ratings r JOIN notes n ON n.id = r.note_id
  WHERE r.note_id IS NOT NULL AND n.text LIKE '%' || ? || '%' ORDER BY r.created_at DESC, r.id DESC LIMIT ?`

/** Each grouping of `stats`, with days counted in UTC. */
export const GROUPINGS = {
  model: 'model',
  category: 'category',
  workspace: 'workspace',
  day: "date(created_at / 1000, 'unixepoch')",
  week: "date(created_at / 1000, 'unixepoch', '-6 days', 'weekday 1')",
}

/** Opens a database that nothing else uses, and answers the same requests as an interface does. */
export function openBare(store) {
  const db = new DatabaseSync(new URL('?immutable=1', pathToFileURL(store)), { readOnly: true })
  const search = db.prepare(SEARCH)
  return {
    list: ({ filter, limit }) => search.all(filter.search, limit),
    // Without NOT INDEXED the planner walks an index and fetches each row, which is slower than sorting.
    stats: ({ by }) =>
      db
        .prepare(
          `SELECT ${GROUPINGS[by]} AS key, count(*), sum(rating = 'positive') FROM ratings NOT INDEXED GROUP BY key`,
        )
        .all(),
    close: () => db.close(),
  }
}
