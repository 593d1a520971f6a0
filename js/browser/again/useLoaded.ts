import { useCallback, useEffect, useState } from 'react'
import type { Target } from '../model/answer'
import { Query } from '../model/query'
import { useStore } from '../services'

/** What `read` gives for an answer, asked for when the component appears and abandoned when it goes. */
export function useLoaded<Value>(
  read: (target: Target, signal: AbortSignal) => Promise<Value>,
  { sessionId, messageId }: Target,
) {
  const [query] = useState(() => new Query<Value>())
  const reload = useCallback(
    () => void query.load((signal) => read({ sessionId, messageId }, signal)),
    [query, read, sessionId, messageId],
  )
  useEffect(() => {
    reload()
    return () => query.clear()
  }, [query, reload])
  return { ...useStore(query), reload }
}
