import { useEffect, useState } from 'react'

export interface Query<Value> {
  /** The last value loaded. It stays while a newer one is on its way. */
  readonly value?: Value
  readonly failure?: { readonly error: unknown }
}

/** Calls `load` whenever it is a new function, and abandons the call before. Without one it waits. */
export function useQuery<Value>(load: ((signal: AbortSignal) => Promise<Value>) | undefined): Query<Value> {
  const [query, setQuery] = useState<Query<Value>>({})

  useEffect(() => {
    const abort = new AbortController()
    const settle = (outcome: Query<Value>) => abort.signal.aborted || setQuery(outcome)
    load?.(abort.signal).then(
      (value) => settle({ value }),
      (error) => settle({ failure: { error } }),
    )
    return () => abort.abort()
  }, [load])

  return query
}
