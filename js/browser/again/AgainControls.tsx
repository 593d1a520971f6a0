import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useMemo, useRef, useState } from 'react'
import { Icon } from '../Icon'
import { handFocus, useEscape } from '../keyboard'
import type { Target } from '../model/answer'
import { Popover } from '../Popover'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import { SideBySide } from './SideBySide'
import { TryAgain } from './TryAgain'
import { useLoaded } from './useLoaded'

/** Under an answer: the way to try its turn again, and to see it beside another try. */
export function AgainControls({ sessionId, messageId }: Target) {
  const { again } = useServices()
  const { t } = useText()
  const target = useMemo(() => ({ sessionId, messageId }), [sessionId, messageId])
  const ref = useRef<HTMLSpanElement>(null)
  const [open, setOpen] = useState(false)
  const [comparing, setComparing] = useState(false)
  useStore(again.tries)
  const isTried = again.tries.othersOf(target).length > 0

  useEffect(() => {
    const turn = ref.current?.closest<HTMLElement>('[data-turn-tail]')?.dataset['turnTail']
    again.tries.notice(target, Number(turn))
  }, [again, target])

  function close() {
    handFocus(ref.current, '.lf-icon-button')
    setOpen(false)
  }
  useEscape(ref, open, close)

  function compare() {
    // The dialog gives the focus back to where it was.
    if (open) close()
    setComparing(true)
  }

  return (
    <span ref={ref} className="lf lf-again">
      <span>
        <Tooltip label={t('again.title')} side="bottom">
          <button
            type="button"
            className="lf-icon-button"
            aria-label={t('again.title')}
            aria-haspopup="dialog"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            <Icon name="again" />
          </button>
        </Tooltip>
      </span>
      {open && (
        <Popover label={t('again.title')} placement="bottom-start" onDismiss={() => setOpen(false)}>
          <TryAgain retry={again.retryOf(target)} onClose={close} />
          {!isTried && <OtherAnswers target={target} onClick={compare} />}
        </Popover>
      )}
      {isTried && (
        <button type="button" className="lf-link" aria-haspopup="dialog" onClick={compare}>
          {t('sides.title')}
        </button>
      )}
      {comparing && <SideBySide target={target} onClose={() => setComparing(false)} />}
    </span>
  )
}

/** Answers that this browser did not ask for take a search, so they are looked for only in the popover. */
function OtherAnswers({ target, onClick }: { target: Target; onClick(): void }) {
  const { t, number } = useText()
  const { value = [], failure } = useLoaded(useServices().again.rivalsOf, target)
  if (value.length === 0 && !failure) return null
  return (
    <button type="button" className="lf-link" aria-haspopup="dialog" onClick={onClick}>
      {failure ? t('sides.title') : t('sides.found', { count: number(value.length) })}
    </button>
  )
}
