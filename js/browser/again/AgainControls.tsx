import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useMemo, useRef, useState } from 'react'
import { Icon } from '../Icon'
import { handFocus, useEscape } from '../keyboard'
import type { Target } from '../model/answer'
import { Popover } from '../Popover'
import { useServices } from '../services'
import { useText } from '../text'
import { TryAgain } from './TryAgain'

/** Under an answer: the way to try its turn again. */
export function AgainControls({ sessionId, messageId }: Target) {
  const { again } = useServices()
  const { t } = useText()
  const target = useMemo(() => ({ sessionId, messageId }), [sessionId, messageId])
  const ref = useRef<HTMLSpanElement>(null)
  const [open, setOpen] = useState(false)

  useEffect(() => {
    const turn = ref.current?.closest<HTMLElement>('[data-turn-tail]')?.dataset['turnTail']
    again.tries.notice(target, Number(turn))
  }, [again, target])

  function close() {
    handFocus(ref.current, '.lf-icon-button')
    setOpen(false)
  }
  useEscape(ref, open, close)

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
        </Popover>
      )}
    </span>
  )
}
