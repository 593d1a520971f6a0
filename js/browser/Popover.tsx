import { autoUpdate, computePosition, flip, offset, shift, type Placement } from '@floating-ui/dom'
import { useEffect, useLayoutEffect, useRef, type KeyboardEvent, type ReactNode, type RefObject } from 'react'

interface Props {
  /** A click in it does not dismiss the popover. */
  anchor: RefObject<HTMLElement>
  label: string
  placement: Placement
  onDismiss(): void
  children: ReactNode
}

/** A panel in the browser's top layer: nothing clips it, and it keeps its place in the tab order. */
export function Popover({ anchor, label, placement, onDismiss, children }: Props) {
  const ref = useRef<HTMLDivElement>(null)

  // Not a layout effect: an anchor that mounts together with us has no element yet by then.
  useEffect(() => {
    const [reference, panel] = [anchor.current, ref.current]
    if (!reference || !panel) return undefined
    const middleware = [offset(6), flip({ padding: 12 }), shift({ padding: 12, crossAxis: true })]
    return autoUpdate(reference, panel, async () => {
      const { x, y } = await computePosition(reference, panel, { placement, strategy: 'fixed', middleware })
      Object.assign(panel.style, { left: `${x}px`, top: `${y}px`, opacity: 1 })
    })
  }, [anchor, placement])

  useLayoutEffect(() => {
    ref.current?.setAttribute('popover', 'manual')
    ref.current?.showPopover()
  }, [])

  useEffect(() => {
    const dismissOutside = (event: PointerEvent) => {
      if (!event.composedPath().some((node) => node === anchor.current || node === ref.current)) onDismiss()
    }
    document.addEventListener('pointerdown', dismissOutside)
    return () => document.removeEventListener('pointerdown', dismissOutside)
  }, [anchor, onDismiss])

  return (
    <div ref={ref} className="lf-popover" role="dialog" aria-label={label} onKeyDown={onEscape(onDismiss)}>
      {children}
    </div>
  )
}

/** Keeps the key from the app and from a dialog around us, and leaves it to an input method at work. */
export const onEscape = (dismiss: () => void) => (event: KeyboardEvent) => {
  if (event.key !== 'Escape' || event.nativeEvent.isComposing) return
  event.preventDefault()
  event.stopPropagation()
  dismiss()
}

/** Moves focus to `selector` inside the returned element, and hands it back when that element goes. */
export function useBorrowedFocus<Container extends HTMLElement>(selector: string) {
  const ref = useRef<Container>(null)
  const lender = useRef(document.activeElement)

  useEffect(() => {
    const field = ref.current?.querySelector<HTMLElement>(selector)
    field?.focus()
    if (field instanceof HTMLTextAreaElement) field.selectionStart = field.value.length
  }, [selector])

  // A layout effect ends while its element is still in the document. React then restores the focus
  // that it found before the commit, if it can, so ours has to move afterwards.
  useLayoutEffect(() => {
    const [container, previous] = [ref.current, lender.current]
    return () => {
      if (container?.contains(document.activeElement) && previous instanceof HTMLElement) {
        queueMicrotask(() => previous.focus())
      }
    }
  }, [])

  return ref
}
