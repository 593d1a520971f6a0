import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef, useState, type FormEvent } from 'react'
import { Icon } from '../Icon'
import { handFocus, useEscape, useInitialFocus } from '../keyboard'
import { FORMATS } from '../model/exporter'
import type { Review } from '../model/review'
import { Popover } from '../Popover'
import { useStore } from '../services'
import { useText } from '../text'
import { ExportOptions } from './ExportOptions'
import { ExportOutcome } from './ExportOutcome'

/** Downloads the ratings that match. While the menu is closed, how that goes shows under its button. */
export function ExportMenu({ review, disabled }: { review: Review; disabled: boolean }) {
  const { t } = useText()
  const [open, setOpen] = useState(false)
  const ref = useRef<HTMLDivElement>(null)
  useEscape(ref, open, () => {
    handFocus(ref.current, 'button')
    setOpen(false)
  })

  return (
    <div ref={ref} className="lf-export-menu">
      <Button
        variant="outline"
        size="sm"
        icon={<Icon name="download" size={14} />}
        aria-haspopup="dialog"
        aria-expanded={open}
        disabled={disabled}
        onClick={() => setOpen(!open)}
      >
        {t('export.open')}
      </Button>
      {open ? (
        <Popover label={t('export.title')} placement="bottom-end" onDismiss={() => setOpen(false)}>
          <ExportForm review={review} />
        </Popover>
      ) : (
        <ExportOutcome exporter={review.exporter} />
      )}
    </div>
  )
}

function ExportForm({ review }: { review: Review }) {
  const { t } = useText()
  const { exporter } = review
  const { options } = useStore(exporter)
  const { loading: running = false } = useStore(exporter.run)
  const ref = useInitialFocus<HTMLFormElement>(':checked:enabled, [type=submit]')

  // One button starts and cancels, so that it keeps the focus throughout.
  function submit(event: FormEvent) {
    event.preventDefault()
    handFocus(ref.current, '[type=submit]')
    if (running) exporter.run.clear()
    else exporter.start('download', review.filter)
  }

  function preview() {
    if (!running && ref.current?.reportValidity()) exporter.start('preview', review.filter)
  }

  return (
    <form ref={ref} className="lf-export" onSubmit={submit}>
      <fieldset disabled={running}>
        <legend>{t('export.title')}</legend>
        {FORMATS.map((format) => (
          <label key={format} className="lf-format">
            <input
              type="radio"
              name="format"
              checked={format === options.format}
              onChange={() => exporter.choose({ format })}
            />
            <span>
              {t(`export.${format}`)}
              <span className="lf-quiet">{t(`export.${format}.hint`)}</span>
            </span>
            <span className="lf-tag">{format}</span>
          </label>
        ))}
        <ExportOptions exporter={exporter} />
      </fieldset>
      <footer>
        <ExportOutcome exporter={exporter} />
        <div className="lf-actions">
          <span />
          {options.format !== 'stock' && (
            <Button size="sm" variant="outline" aria-disabled={running} onClick={preview}>
              {t('export.preview')}
            </Button>
          )}
          <Button type="submit" size="sm" variant={running ? 'outline' : 'primary'}>
            {t(running ? 'cancel' : 'export.start')}
          </Button>
        </div>
      </footer>
    </form>
  )
}
