import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { holdsConversations, isDataset, type Exporter } from '../model/exporter'
import { useStore } from '../services'
import { useText } from '../text'
import type { TextKey } from '../text/en'
import { Select } from './Select'

/** The options of the `export` command that apply to the chosen format. */
export function ExportOptions({ exporter }: { exporter: Exporter }) {
  const { t } = useText()
  const { options } = useStore(exporter)
  if (!holdsConversations(options.format)) return null

  const count = (name: 'turns' | 'maxTokens') => (
    <label>
      {t(`export.${name}`)}
      <Input
        type="number"
        min={1}
        placeholder={t('export.unlimited')}
        value={options[name] ?? ''}
        onChange={({ target }) =>
          exporter.choose({ [name]: target.value ? target.valueAsNumber : undefined })
        }
      />
    </label>
  )

  const select = (name: 'steps' | 'split' | 'toolArguments', choices: Record<string, TextKey>) => (
    <label>
      {t(`export.${name}`)}
      <Select
        label={t(`export.${name}`)}
        value={options[name] ?? ''}
        choices={Object.entries(choices).map(([value, label]) => [value, t(label)])}
        onChange={(value) => exporter.choose({ [name]: value || undefined })}
      />
    </label>
  )

  const check = (label: TextKey, checked: boolean | undefined, onChange: (checked: boolean) => void) => (
    <label className="lf-labelled">
      <input type="checkbox" checked={checked ?? false} onChange={({ target }) => onChange(target.checked)} />
      {t(label)}
    </label>
  )

  return (
    <div className="lf-export-options">
      {isDataset(options.format) && (
        <>
          {count('turns')}
          {count('maxTokens')}
          {select('steps', { '': 'export.steps.all', last: 'export.steps.last' })}
          {select('split', {
            '': 'export.split.all',
            train: 'export.split.train',
            validation: 'export.split.validation',
          })}
          {select('toolArguments', {
            '': 'export.toolArguments.default',
            object: 'export.toolArguments.object',
            string: 'export.toolArguments.string',
          })}
          <div>
            {check('export.reasoning', options.reasoning, (reasoning) => exporter.choose({ reasoning }))}
            {check('export.metadata', options.metadata, (metadata) => exporter.choose({ metadata }))}
          </div>
        </>
      )}
      <div className="lf-redaction">
        {check('export.redact', !options.noRedact, (redacts) => exporter.choose({ noRedact: !redacts }))}
        {options.noRedact ? (
          <p className="lf-alert" data-tone="warning">
            {t('export.noRedact')}
          </p>
        ) : (
          <textarea
            rows={1}
            aria-label={t('export.redact.own')}
            placeholder={t('export.redact.own')}
            spellCheck={false}
            value={options.redact?.join('\n') ?? ''}
            onChange={({ target }) => exporter.choose({ redact: target.value.split('\n') })}
          />
        )}
      </div>
    </div>
  )
}
