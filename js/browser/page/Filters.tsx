import { Button, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ChangeEvent, ReactNode } from 'react'
import { Icon } from '../Icon'
import { datesAreReversed, isFiltered, type Review } from '../model/review'
import { Failed } from '../Notices'
import { useServices, useStore } from '../services'
import { CATEGORIES, useText } from '../text'
import type { Filter } from '../wire'
import { Select, type Choice } from './Select'

type Selectable = 'rating' | 'model' | 'category' | 'tag' | 'tool' | 'provider' | 'workspace' | 'session'

export function Filters({ review, onClear }: { review: Review; onClear(): void }) {
  const { t } = useText()
  const { chosen, moreFilters = false } = useStore(review)
  const { value: known, failure } = useStore(review.choices)
  const sessions = Object.entries(useStore(useServices().ctx.sessions.list).byId)
    .filter(([, session]) => !session.blank)
    .map(([id, session]): Choice => [id, session.displayTitle])
  const plain = (keys: readonly string[] = []) => keys.map((key): Choice => [key, key])

  function select(name: Selectable, choices: Choice[]) {
    const value = chosen[name] ?? ''
    // The last rating of a chosen model can go while the filter still applies.
    const lost = value && !choices.some(([key]) => key === value) ? plain([value]) : []
    return (
      <Select
        label={t(`filter.${name}`)}
        value={value}
        choices={[['', t(`filter.${name}.all`)], ...choices, ...lost]}
        onChange={(key) => review.choose(name, key)}
      />
    )
  }

  const typed = (name: 'mentions' | 'since' | 'until') => ({
    value: chosen[name] ?? '',
    onChange: ({ target, nativeEvent }: ChangeEvent<HTMLInputElement>) =>
      review.choose(name, target.value, (nativeEvent as InputEvent).isComposing ? 'not-yet' : 'on-pause'),
  })

  const date = (name: 'since' | 'until') => (
    <label className="lf-labelled">
      {t(`filter.${name}`)}
      <Input type="date" max="9999-12-31" aria-invalid={datesAreReversed(chosen)} {...typed(name)} />
    </label>
  )

  const check = (name: 'hasNote' | 'disputed') => (
    <label className="lf-labelled">
      <input
        type="checkbox"
        checked={chosen[name] ?? false}
        onChange={(event) => review.choose(name, event.target.checked)}
      />
      {t(`filter.${name}`)}
    </label>
  )

  // The user's name is empty, so "everyone" needs another value: the choices go by their place.
  const raters = [undefined, ...new Set(['', ...(known?.rater ?? []), chosen.rater ?? ''])]
  const rater = (
    <Select
      label={t('filter.rater')}
      value={`${raters.indexOf(chosen.rater)}`}
      choices={raters.map((name, index) => [
        `${index}`,
        name || t(name === '' ? 'rater.you' : 'filter.rater.all'),
      ])}
      onChange={(index) => review.choose('rater', raters[Number(index)])}
    />
  )

  /** A filter that applies is never hidden. */
  const more = (name: keyof Filter, field: ReactNode) => (moreFilters || chosen[name] !== undefined) && field

  return (
    <div className="lf-filters" role="search" aria-label={t('filter.label')}>
      <div>
        <Input
          type="search"
          className="lf-search"
          icon={<Icon name="search" />}
          aria-label={t('filter.search')}
          placeholder={t('filter.search')}
          {...typed('mentions')}
          onCompositionEnd={(event) => review.choose('mentions', event.currentTarget.value, 'on-pause')}
        />
        {select('rating', [
          ['positive', t('rating.positive')],
          ['negative', t('rating.negative')],
        ])}
        {select('model', plain(known?.model))}
        {select(
          'category',
          CATEGORIES.map((category) => [category, t(`category.${category}`)]),
        )}
        <Button
          size="sm"
          className="lf-disclosure"
          aria-expanded={moreFilters}
          onClick={() => review.showMoreFilters(!moreFilters)}
        >
          {t('filter.more')}
          <Icon name="chevron" size={14} />
        </Button>
        {isFiltered(chosen) && (
          <Button size="sm" onClick={onClear}>
            {t('filter.clear')}
          </Button>
        )}
      </div>
      {/* Editing a field here unfolds the others, since it would vanish on being emptied. */}
      <div onChange={() => moreFilters || review.showMoreFilters(true)}>
        {more('tag', select('tag', plain(known?.tag)))}
        {more('tool', select('tool', plain(known?.tool)))}
        {more('provider', select('provider', plain(known?.provider)))}
        {!review.sessionId && more('workspace', select('workspace', plain(known?.workspace)))}
        {!review.sessionId && more('session', select('session', sessions))}
        {more('since', date('since'))}
        {more('until', date('until'))}
        {more('rater', rater)}
        {more('disputed', check('disputed'))}
        {more('hasNote', check('hasNote'))}
      </div>
      {failure && (
        <Failed what="problem.choices" failure={failure} onRetry={() => review.listing.refresh()} />
      )}
    </div>
  )
}
