import { useRef, useState } from 'react'
import { Icon } from '../Icon'
import { useEscape } from '../keyboard'
import { useText } from '../text'
import { RatingsPage } from './RatingsPage'

/** A sidebar button that opens the page over the app. The Modal of dsh 0.1 would not hold the focus. */
export function RatingsDialog({ wide }: { wide: boolean }) {
  const { t } = useText()
  const [open, setOpen] = useState(false)
  const dialog = useRef<HTMLDialogElement>(null)
  const close = () => dialog.current?.close()
  useEscape(dialog, open, close)

  // The page restores its scroll position as it mounts, so the dialog has to be showing by then.
  function show() {
    dialog.current?.showModal()
    setOpen(true)
  }

  return (
    <>
      <button
        type="button"
        className="lf lf-sidebar-button"
        data-wide={wide}
        aria-label={t('title')}
        aria-haspopup="dialog"
        onClick={show}
      >
        <Icon name="positive" />
        {wide && t('title')}
      </button>
      <dialog
        ref={dialog}
        className="lf-dialog"
        aria-label={t('title')}
        onClose={() => setOpen(false)}
        onPointerDown={(event) => event.target === dialog.current && close()}
      >
        {open && <RatingsPage onLeave={close} />}
      </dialog>
    </>
  )
}
