import { Button, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef, useState, type FormEvent } from 'react'
import { Icon } from '../Icon'
import { handFocus, useEscape, useInitialFocus } from '../keyboard'
import { FORMATS, isDataset, type Exporter } from '../model/exporter'
import type { Review } from '../model/review'
import { Failed, Waiting } from '../Notices'
import { Popover } from '../Popover'
import { useStore } from '../services'
import { useText } from '../text'
import type { ExportReport } from '../wire'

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
        <Outcome exporter={review.exporter} />
      )}
    </div>
  )
}

function ExportForm({ review }: { review: Review }) {
  const { t } = useText()
  const { exporter } = review
  const { options } = useStore(exporter)
  const { loading: running = false } = useStore(exporter.download)
  const ref = useInitialFocus<HTMLFormElement>(':checked:enabled, [type=submit]')
  const choose = exporter.choose.bind(exporter)

  // One button starts and cancels, so that it keeps the focus throughout.
  function submit(event: FormEvent) {
    event.preventDefault()
    handFocus(ref.current, '[type=submit]')
    if (running) exporter.download.clear()
    else exporter.start(review.filter)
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
              onChange={() => choose({ format })}
            />
            <span>
              {t(`export.${format}`)}
              <span className="lf-quiet">{t(`export.${format}.hint`)}</span>
            </span>
            <span className="lf-tag">{format}</span>
          </label>
        ))}
        {isDataset(options.format) && (
          <div className="lf-export-options">
            <label className="lf-labelled">
              {t('export.turns')}
              <Input
                type="number"
                min={1}
                placeholder={t('export.turns.all')}
                value={options.turns ?? ''}
                onChange={({ target }) => choose({ turns: target.value ? target.valueAsNumber : undefined })}
              />
            </label>
            <label className="lf-labelled">
              <input
                type="checkbox"
                checked={options.reasoning ?? false}
                onChange={({ target }) => choose({ reasoning: target.checked })}
              />
              {t('export.reasoning')}
            </label>
          </div>
        )}
      </fieldset>
      <footer>
        <Outcome exporter={exporter} />
        <Button type="submit" size="sm" variant={running ? 'outline' : 'primary'}>
          {t(running ? 'cancel' : 'export.start')}
        </Button>
      </footer>
    </form>
  )
}

function Outcome({ exporter }: { exporter: Exporter }) {
  const { t, number } = useText()
  const { progress } = useStore(exporter)
  const { loading, failure, value } = useStore(exporter.download)
  return (
    <div className="lf-outcome" role="status">
      {loading && (
        <div className="lf-progress lf-quiet">
          <progress aria-label={t('export.running')} value={progress?.done} max={progress?.total} />
          <span aria-hidden>
            {progress && t('export.progress', { done: number(progress.done), total: number(progress.total) })}
          </span>
        </div>
      )}
      {loading && <Waiting key={progress?.done} to="load" />}
      {failure && <Failed what="problem.export" failure={failure} />}
      {value && <Report {...value} />}
    </div>
  )
}

function Report({ file, report }: { file: string | undefined; report: ExportReport }) {
  const { t, number } = useText()
  return (
    <div className="lf-alert">
      <strong>{file ? t('export.done', { file }) : t('export.nothing')}</strong>
      <p>{t('export.report', { ratings: number(report.ratings), rows: number(report.rows) })}</p>
      {report.skipped.length > 0 && (
        <>
          <p>{t('export.skipped')}</p>
          <ul className="lf-skipped">
            {report.skipped.map((skipped) => (
              <li key={skipped.reason}>
                <span>{t(`skip.${skipped.reason}`)}</span> <span>{number(skipped.count)}</span>
              </li>
            ))}
          </ul>
        </>
      )}
    </div>
  )
}
