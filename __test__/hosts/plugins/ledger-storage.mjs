/** A storage back end named `ledger`, which keeps each unit as a list of the changes made to it. */
import { appendFile, readFile } from 'node:fs/promises'

export const inject = ['storage']

export function apply(ctx) {
  async function open({ name, tables: tableNames }) {
    const path = ctx.get('dshHomePath')(`${name}.ledger`)
    const record = (...change) => appendFile(path, `${JSON.stringify(change)}\n`)
    return {
      putRecord: record,
      deleteRecord: record,
      close: async () => {},
      async loadAll() {
        const tables = Object.fromEntries(tableNames.map((table) => [table, {}]))
        const lines = (await readFile(path, { encoding: 'utf8', flag: 'a+' })).split('\n').filter(Boolean)
        for (const [table, key, value] of lines.map((line) => JSON.parse(line))) {
          if (value === undefined) delete tables[table][key]
          else tables[table][key] = value
        }
        return { tables, global: null }
      },
    }
  }

  const backend = { kv: { open }, close: async () => {} }
  ctx.effect(() => ctx.storage.backend.register('ledger', backend))
  ctx.provide('storage.backend.ledger', backend)
}
