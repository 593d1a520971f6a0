import { Button, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef, useState, type FormEvent } from 'react'
import type { ExportFormat, ExportRequest, Filter } from '../../api/types'
import { Icon } from '../Icon'
import { Popover, useBorrowedFocus } from '../Popover'
import { useText } from '../text'
import { useExport, type Exporter, type ExportState } from './useExport'

const DATASETS: readonly ExportFormat[] = ['sft', 'kto', 'dpo']
const FORMATS: readonly ExportFormat[] = ['csv', 'jsonl', 'stock', ...DATASETS]

type Options = Omit<ExportRequest, 'filter'>

/** Downloads the ratings that match. A download goes on while the menu is closed. */
export function ExportMenu({ filter, disabled }: { filter: Filter; disabled: boolean }) {
  const { t } = useText()
  const exporter = useExport()
  const [open, setOpen] = useState(false)
  const [options, setOptions] = useState<Options>({ format: 'csv' })
  const anchor = useRef<HTMLDivElement>(null)

  return (
    <div ref={anchor}>
      <Button
        variant="outline"
        size="sm"
        icon={<Icon name="download" size={14} />}
        aria-haspopup="dialog"
        aria-expanded={open}
        disabled={disabled}
        onClick={() => setOpen(!open)}
      >
        {t(exporter.state.phase === 'running' ? 'export.running' : 'export.open')}
      </Button>
      {open && (
        <Popover
          anchor={anchor}
          label={t('export.title')}
          placement="bottom-end"
          onDismiss={() => setOpen(false)}
        >
          <ExportForm exporter={exporter} filter={filter} options={options} onChange={setOptions} />
        </Popover>
      )}
    </div>
  )
}

interface FormProps {
  exporter: Exporter
  filter: Filter
  options: Options
  onChange(options: Options): void
}

function ExportForm({ exporter, filter, options, onChange }: FormProps) {
  const { t } = useText()
  const ref = useBorrowedFocus<HTMLFormElement>(':checked')
  const running = exporter.state.phase === 'running'
  const isDataset = DATASETS.includes(options.format)

  function choose(changes: Partial<Options>) {
    exporter.reset()
    onChange({ ...options, ...changes })
  }

  // One button starts and cancels, so that it keeps the focus throughout.
  function submit(event: FormEvent) {
    event.preventDefault()
    if (running) exporter.reset()
    else void exporter.start({ ...(isDataset ? options : { format: options.format }), filter })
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
        {isDataset && (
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
      <div role="status">
        <Outcome state={exporter.state} />
      </div>
      <div className="lf-actions">
        <span />
        <Button type="submit" size="sm" variant={running ? 'outline' : 'primary'}>
          {t(running ? 'cancel' : 'export.start')}
        </Button>
      </div>
    </form>
  )
}

function Outcome({ state }: { state: ExportState }) {
  const { t, number, reason } = useText()
  if (state.phase === 'idle') return null

  if (state.phase === 'running') {
    const { progress } = state
    return (
      <div className="lf-progress lf-quiet">
        <progress aria-label={t('export.running')} value={progress?.done} max={progress?.total} />
        <span aria-hidden>
          {progress && t('export.progress', { done: number(progress.done), total: number(progress.total) })}
        </span>
      </div>
    )
  }

  if (state.phase === 'failed') {
    return (
      <div className="lf-alert" data-tone="error">
        {t('export.failed', { reason: reason(state.error) })}
      </div>
    )
  }

  const { file, report } = state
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
