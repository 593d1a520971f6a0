/** How waiting and failing look, wherever they happen. */
import { useEffect, useState, type ReactNode } from 'react'
import type { Failure } from './model/failure'
import { useText } from './text'
import type { TextKey } from './text/en'

/** A wait shorter than this would only make the words flicker. */
const NOTICEABLE_MS = 250
const OVERDUE_MS = 4000

function useElapsed(ms: number) {
  const [elapsed, setElapsed] = useState(false)
  useEffect(() => {
    const timer = setTimeout(() => setElapsed(true), ms)
    return () => clearTimeout(timer)
  }, [ms])
  return elapsed
}

interface WaitingProps {
  to: 'save' | 'load'
  label?: TextKey
  /** A way out of the wait. */
  children?: ReactNode
}

/** Mount it for as long as the host has not answered. */
export function Waiting({ to, label, children }: WaitingProps) {
  const { t } = useText()
  const [noticeable, overdue] = [useElapsed(NOTICEABLE_MS), useElapsed(OVERDUE_MS)]
  const words = overdue ? (`overdue.${to}` as const) : noticeable && label
  if (!words) return null
  return (
    <span className={words === 'overdue.save' ? 'lf-error' : 'lf-quiet'}>
      {t(words)} {children}
    </span>
  )
}

/** What failed, why, and what to do about it. */
export function Failed({ what, failure, onRetry }: { what: TextKey; failure: Failure; onRetry?(): void }) {
  const { t, reason } = useText()
  return (
    <div className="lf-alert" role="alert" data-tone="error">
      {t(what)} {reason(failure)}{' '}
      {onRetry && (
        <button type="button" className="lf-link" onClick={onRetry}>
          {t('retry')}
        </button>
      )}
    </div>
  )
}
