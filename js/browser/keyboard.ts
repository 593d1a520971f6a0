/** Escape, input methods and the focus. */
import { useEffect, useRef, type RefObject } from 'react'

/** Safari ends a composition before the key that ended it arrives, and marks that key with this code. */
const IME_KEY_CODE = 229

export const belongsToIme = (event: KeyboardEvent) => event.isComposing || event.keyCode === IME_KEY_CODE

/** The open editors, menus and dialogs, the last opened first. */
const layers: RefObject<HTMLElement>[] = []

/** Escape closes one layer: the last opened of those around the focus, or of all if it is in none of the app's. */
export function useEscape(layer: RefObject<HTMLElement>, open: boolean, close: () => void): void {
  const latest = useRef(close)
  latest.current = close

  useEffect(() => {
    if (!open) return undefined
    function onKeyDown(event: KeyboardEvent) {
      if (event.key !== 'Escape' || layerFor(event.target as Element) !== layer) return
      event.preventDefault()
      event.stopImmediatePropagation()
      if (!belongsToIme(event)) latest.current()
    }
    layers.unshift(layer)
    window.addEventListener('keydown', onKeyDown, true)
    return () => {
      layers.splice(layers.indexOf(layer), 1)
      window.removeEventListener('keydown', onKeyDown, true)
    }
  }, [layer, open])
}

function layerFor(focused: Element) {
  // The dialog and the queue are around everything in them, and close last.
  const inner = layers.find(
    ({ current }) => current?.matches(':not(dialog, section)') && current.contains(focused),
  )
  return inner ?? (focused.matches('body, .lf-dialog, .lf, .lf *') ? layers[0] : undefined)
}

/** Gives the focus to `selector` in the returned element when that appears. */
export function useInitialFocus<Container extends HTMLElement>(selector: string) {
  const ref = useRef<Container>(null)
  useEffect(() => {
    const field = ref.current?.querySelector<HTMLElement>(selector)
    field?.focus()
    if (field instanceof HTMLTextAreaElement) field.selectionStart = field.value.length
  }, [selector])
  return ref
}

/** Moves the focus to the first of `selectors` in `scope`, unless the user has taken it elsewhere. */
export function handFocus(scope: Element | null, ...selectors: string[]): void {
  const focused = document.activeElement
  if (!scope?.contains(focused) && !focused?.matches('body, dialog')) return
  const candidates = selectors.map((selector) => scope?.querySelector<HTMLElement>(selector))
  candidates.find(Boolean)?.focus()
}
