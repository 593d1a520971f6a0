/** What adding and removing a rule have in common. */
import { useRef, type ReactNode } from 'react'
import { handFocus, useEscape } from '../keyboard'
import { Failed } from '../Notices'
import { DiffLines } from '../page/DiffLines'
import { Popover } from '../Popover'
import { useText } from '../text'
import type { RuleChanges } from '../wire'
import type { RuleProblem } from './proposal'

interface OpenerProps {
  label: string
  /** Tells it from others with the same label. */
  about?: string | undefined
  open: boolean
  onToggle(open: boolean): void
  children(close: () => void): ReactNode
}

/** A link, and the form that it opens. */
export function Opener({ label, about, open, onToggle, children }: OpenerProps) {
  const ref = useRef<HTMLDivElement>(null)
  function close() {
    handFocus(ref.current, '.lf-link')
    onToggle(false)
  }
  useEscape(ref, open, close)
  return (
    <div ref={ref} className="lf lf-opener">
      <button
        type="button"
        className="lf-link"
        aria-label={about && `${label}: ${about}`}
        aria-expanded={open}
        onClick={() => onToggle(!open)}
      >
        {label}
      </button>
      {open && (
        <Popover label={label} placement="bottom-end" onDismiss={() => onToggle(false)}>
          {children(close)}
        </Popover>
      )}
    </div>
  )
}

export function Changes({ changes }: RuleChanges) {
  const { t } = useText()
  if (changes.length === 0) return <p className="lf-alert">{t('rule.exists')}</p>
  return changes.map(({ path, diff }) => (
    <div key={path} className="lf-rule-change" role="group" aria-label={t('rule.change')}>
      <span className="lf-quiet">{path}</span>
      <DiffLines lines={diff.trimEnd().split(/\r?\n/).slice(1)} />
    </div>
  ))
}

export function Problem({ problem, onRetry }: { problem: RuleProblem; onRetry?(): void }) {
  const { t } = useText()
  if (problem.code === 'failed' && !problem.detail) {
    return <Failed what="rule.failed" failure={problem.failure} {...(onRetry && { onRetry })} />
  }
  return (
    <div className="lf-alert" role="alert" data-tone="error">
      {problem.code === 'failed'
        ? t('rule.refused', { detail: problem.detail ?? '' })
        : t(`rule.${problem.code}`)}{' '}
      {onRetry && (
        <button type="button" className="lf-link" onClick={onRetry}>
          {t('retry')}
        </button>
      )}
    </div>
  )
}
