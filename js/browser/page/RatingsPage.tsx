import { useEffect, useMemo, useState } from 'react'
import type { Filter } from '../../api/types'
import { Icon } from '../Icon'
import { Listing } from '../model/listing'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import { Charts } from './Charts'
import { ExportMenu } from './ExportMenu'
import { Filters, isFiltered } from './Filters'
import { RatingList } from './RatingList'
import { useQuery } from './useQuery'

/** Every rating, with charts. `onLeave` is given when the page covers the app and has to be closed. */
export function RatingsPage({ onLeave }: { onLeave?: () => void }) {
  return (
    <div className="lf lf-page">
      <Ratings onLeave={onLeave} />
    </div>
  )
}

/** The ratings of one conversation. */
export function RatingsTab({ sessionId }: { sessionId: string }) {
  return (
    <div className="lf lf-page" data-tab data-conversation-composer-overlay>
      <Ratings key={sessionId} sessionId={sessionId} />
    </div>
  )
}

function Ratings({ sessionId, onLeave }: { sessionId?: string; onLeave?: (() => void) | undefined }) {
  const { t, number } = useText()
  const { localFeedback } = useServices().remotes
  const [chosen, setChosen] = useState<Filter>({})
  const { timeZone } = useMemo(() => new Intl.DateTimeFormat().resolvedOptions(), [])
  const filter = useMemo(
    () => ({ ...chosen, session: sessionId ?? chosen.session, timeZone }),
    [chosen, sessionId, timeZone],
  )
  const listing = useListing(filter)
  const { shown, settled, failure } = useStore(listing)

  // Among only good or only bad ratings a share says nothing, so the models are counted over both.
  const models = useQuery(
    useMemo(
      () =>
        settled &&
        ((signal) =>
          localFeedback.stats({ by: 'model', filter: { ...settled.filter, rating: undefined } }, signal)),
      [localFeedback, settled],
    ),
  )
  const total = models.value?.groups.reduce((sum, group) => sum + group[settled?.filter.rating ?? 'total'], 0)
  const hasRows = shown ? shown.rows.length > 0 : !failure
  const filtered = isFiltered(chosen)

  return (
    <section className="lf-column" aria-label={t('title')}>
      <header className="lf-header">
        <div>
          {sessionId === undefined && <h1>{t('title')}</h1>}
          <p className="lf-quiet">
            <span role="status">
              {!!total && `${t(total === 1 ? 'list.total.one' : 'list.total', { count: number(total) })} · `}
            </span>
            {t('local')}
          </p>
        </div>
        <ExportMenu filter={filter} disabled={!shown?.rows.length} />
        {onLeave && (
          <button type="button" className="lf-icon-button" aria-label={t('close')} onClick={onLeave}>
            <Icon name="close" />
          </button>
        )}
      </header>
      <Filters chosen={chosen} onChange={setChosen} sessionId={sessionId} settled={settled} />
      {sessionId === undefined && hasRows && (
        <Charts settled={settled} models={models} onRetry={() => listing.retry()} />
      )}
      <RatingList
        listing={listing}
        showSession={sessionId === undefined}
        onClearFilters={filtered ? () => setChosen({}) : undefined}
        onLeave={onLeave}
      />
    </section>
  )
}

function useListing(filter: Filter) {
  const { remotes, changes } = useServices()
  const [listing] = useState(() => new Listing(remotes, (sessionId) => changes.tellAllTabs(sessionId)))

  useEffect(() => listing.search(filter), [listing, filter])
  useEffect(
    () =>
      changes.subscribe((sessionIds) => {
        if (!sessionIds || !filter.session || sessionIds.includes(filter.session)) listing.refresh()
      }),
    [changes, listing, filter.session],
  )
  return listing
}
