import { Button, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useMemo, useState, type ComponentProps, type Dispatch, type SetStateAction } from 'react'
import type { Filter } from '../../api/types'
import { Icon } from '../Icon'
import { useServices, useStore } from '../services'
import { CATEGORIES, useText } from '../text'
import { useQuery } from './useQuery'

const TYPING_PAUSE_MS = 200

type Choice = readonly [value: string, label: string]

interface Props {
  chosen: Filter
  onChange: Dispatch<SetStateAction<Filter>>
  /** Given in a conversation's tab, where the session is not a choice. */
  sessionId: string | undefined
  /** The choices are read whenever this is a new object. */
  settled: object | undefined
}

export const isFiltered = (filter: Filter) => Object.values(filter).some(Boolean)

export function Filters({ chosen, onChange, sessionId, settled }: Props) {
  const { t } = useText()
  const [expanded, setExpanded] = useState(false)
  const models = useChoices('model', sessionId, settled)
  const workspaces = useChoices('workspace', sessionId, expanded && !sessionId ? settled : undefined)
  const sessions = Object.entries(useStore(useServices().ctx.sessions.list).byId)
    .filter(([, session]) => !session.blank)
    .map(([id, session]): Choice => [id, session.displayTitle])

  const set = (name: keyof Filter, value: string | boolean) =>
    onChange((filter) => ({ ...filter, [name]: value || undefined }))

  function select(name: 'rating' | 'model' | 'category' | 'workspace' | 'session', choices: Choice[]) {
    const value = chosen[name] ?? ''
    // The last rating of a chosen model can go while the filter still applies.
    const lost: Choice[] = value && !choices.some(([key]) => key === value) ? [[value, value]] : []
    return (
      <span className="lf-select" data-set={value !== ''}>
        <select
          aria-label={t(`filter.${name}`)}
          value={value}
          onChange={(event) => set(name, event.target.value)}
        >
          <option value="">{t(`filter.${name}.all`)}</option>
          {[...choices, ...lost].map(([key, label]) => (
            <option key={key} value={key}>
              {label}
            </option>
          ))}
        </select>
        <Icon name="chevron" size={14} />
      </span>
    )
  }

  const date = (name: 'since' | 'until') => (
    <label className="lf-labelled">
      {t(`filter.${name}`)}
      <TypedFilter type="date" max="9999-12-31" value={chosen[name]} onCommit={(day) => set(name, day)} />
    </label>
  )

  return (
    <div className="lf-filters" role="search" aria-label={t('filter.label')}>
      <div>
        <TypedFilter
          type="search"
          className="lf-search"
          icon={<Icon name="search" />}
          aria-label={t('filter.search')}
          placeholder={t('filter.search')}
          value={chosen.search}
          onCommit={(words) => set('search', words)}
        />
        {select('rating', [
          ['positive', t('rating.positive')],
          ['negative', t('rating.negative')],
        ])}
        {select('model', models)}
        {select(
          'category',
          CATEGORIES.map((category) => [category, t(`category.${category}`)]),
        )}
        <Button
          size="sm"
          className="lf-disclosure"
          aria-expanded={expanded}
          onClick={() => setExpanded(!expanded)}
        >
          {t('filter.more')}
          <Icon name="chevron" size={14} />
        </Button>
        {isFiltered(chosen) && (
          <Button size="sm" onClick={() => onChange({})}>
            {t('filter.clear')}
          </Button>
        )}
      </div>
      {expanded && (
        <div>
          {!sessionId && select('workspace', workspaces)}
          {!sessionId && select('session', sessions)}
          <TypedFilter
            className="lf-provider"
            aria-label={t('filter.provider')}
            placeholder={t('filter.provider.all')}
            value={chosen.provider}
            onCommit={(provider) => set('provider', provider)}
          />
          {date('since')}
          {date('until')}
          <label className="lf-labelled">
            <input
              type="checkbox"
              checked={chosen.hasNote ?? false}
              onChange={(event) => set('hasNote', event.target.checked)}
            />
            {t('filter.hasNote')}
          </label>
        </div>
      )}
    </div>
  )
}

/** Every model or workspace that has a rating, whatever else is chosen. */
function useChoices(by: 'model' | 'workspace', session: string | undefined, trigger: object | undefined) {
  const { localFeedback } = useServices().remotes
  const { value } = useQuery(
    useMemo(
      () => trigger && ((signal) => localFeedback.stats({ by, filter: { session } }, signal)),
      [localFeedback, by, session, trigger],
    ),
  )
  return value?.groups.flatMap(({ key }): Choice[] => (key ? [[key, key]] : [])) ?? []
}

type TypedFilterProps = Omit<ComponentProps<typeof Input>, 'value'> & {
  value: string | undefined
  onCommit(value: string): void
}

/** A field that reports what was typed once the typing pauses. */
function TypedFilter({ value = '', onCommit, ...input }: TypedFilterProps) {
  const [typed, setTyped] = useState<string>()

  useEffect(() => {
    if (typed === undefined) return undefined
    const timer = setTimeout(() => {
      onCommit(typed)
      setTyped(undefined)
    }, TYPING_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [typed, onCommit])

  return <Input {...input} value={typed ?? value} onChange={(event) => setTyped(event.target.value)} />
}
