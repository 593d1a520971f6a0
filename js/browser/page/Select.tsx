import { Icon } from '../Icon'

export type Choice = readonly [value: string, label: string]

interface Props {
  label: string
  value: string
  choices: readonly Choice[]
  onChange(value: string): void
}

export function Select({ label, value, choices, onChange }: Props) {
  return (
    <span className="lf-select" data-set={value !== choices[0]?.[0]}>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
        {choices.map(([key, text]) => (
          <option key={key} value={key}>
            {text}
          </option>
        ))}
      </select>
      <Icon name="chevron" size={14} />
    </span>
  )
}
