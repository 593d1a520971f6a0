import { autoUpdate, computePosition, flip, offset, shift, type Placement } from '@floating-ui/dom'
import { useEffect, useLayoutEffect, useRef, type ReactNode } from 'react'

interface Props {
  label: string
  placement: Placement
  /** Called on a press outside the popover's parent element. */
  onDismiss(): void
  children: ReactNode
}

/**
 * A panel beside the element before it. It is in the browser's top layer, so nothing clips it, and it
 * keeps its place in the tab order.
 */
export function Popover({ label, placement, onDismiss, children }: Props) {
  const ref = useRef<HTMLDivElement>(null)

  useLayoutEffect(() => {
    const [anchor, panel] = [ref.current?.previousElementSibling, ref.current]
    if (!anchor || !panel) return undefined
    panel.popover = 'manual'
    panel.showPopover()
    const middleware = [offset(6), flip({ padding: 12 }), shift({ padding: 12, crossAxis: true })]
    return autoUpdate(anchor, panel, async () => {
      const { x, y } = await computePosition(anchor, panel, { placement, strategy: 'fixed', middleware })
      Object.assign(panel.style, { left: `${x}px`, top: `${y}px`, opacity: 1 })
    })
  }, [placement])

  useEffect(() => {
    const dismissOutside = (event: PointerEvent) => {
      if (!ref.current?.parentElement?.contains(event.target as Node)) onDismiss()
    }
    document.addEventListener('pointerdown', dismissOutside)
    return () => document.removeEventListener('pointerdown', dismissOutside)
  }, [onDismiss])

  return (
    <div ref={ref} className="lf-popover" role="dialog" aria-label={label}>
      {children}
    </div>
  )
}
