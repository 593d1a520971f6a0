/** What someone would type into `sqlite3` to page, to search and to count. */
import { DatabaseSync } from 'node:sqlite'
import { pathToFileURL } from 'node:url'

const CONDITIONS = {
  rating: 'rating = :rating',
  category: 'category = :category',
  session: 'session_id = :session',
  hasNote: 'note_id IS NOT NULL',
  since: 'created_at >= unixepoch(:since) * 1000',
  until: "created_at < unixepoch(:until, '+1 day') * 1000",
  model: 'model = :model',
  provider: 'provider = :provider',
  workspace: 'workspace = :workspace',
  search: "note_id IS NOT NULL AND text LIKE '%' || :search || '%'",
}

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
  const db = new DatabaseSync(new URL('?immutable=1', pathToFileURL(store)), {
    readOnly: true,
    allowUnknownNamedParameters: true,
  })
  const statements = new Map()

  function select(columns, index, filter, ending) {
    const conditions = Object.keys(filter).flatMap((name) => CONDITIONS[name] ?? [])
    const sql = `SELECT ${columns} FROM ratings r ${index} LEFT JOIN notes n ON n.id = note_id
      WHERE ${conditions.join(' AND ') || 'TRUE'} ${ending}`
    if (!statements.has(sql)) statements.set(sql, db.prepare(sql))
    return statements.get(sql).all({ ...filter, hasNote: null })
  }

  return {
    list: ({ filter, limit }) =>
      select('r.*, text', '', filter, `ORDER BY created_at DESC, r.id DESC LIMIT ${limit}`),
    // Without NOT INDEXED the planner walks an index and fetches each row, which is slower than sorting.
    stats: ({ by, filter }) =>
      select(
        `${GROUPINGS[by]} AS key, count(*), sum(rating = 'positive')`,
        filter.search ? '' : 'NOT INDEXED',
        filter,
        'GROUP BY key',
      ),
    close: () => db.close(),
  }
}
