import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useLayoutEffect, useRef } from 'react'
import { Icon } from '../Icon'
import { handFocus } from '../keyboard'
import { Failed } from '../Notices'
import { Complaints } from '../rules/Complaints'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import { Charts } from './Charts'
import { ExportMenu } from './ExportMenu'
import { Filters } from './Filters'
import { RatingList } from './RatingList'
import { Unrated } from './Unrated'

/** Every rating, with charts. `onLeave` is given when the page covers the app and has to be closed. */
export function RatingsPage({ onLeave }: { onLeave?: () => void }) {
  return <Ratings onLeave={onLeave} />
}

/** The ratings of one conversation. */
export function RatingsTab({ sessionId }: { sessionId: string }) {
  return <Ratings key={sessionId} sessionId={sessionId} />
}

function Ratings({ sessionId, onLeave }: { sessionId?: string; onLeave?: (() => void) | undefined }) {
  const { t, number } = useText()
  const review = useServices().reviewOf(sessionId)
  const { rows, loading } = useStore(review.listing)
  const { value: overview, failure } = useStore(review.overview)
  const { queue } = useStore(review)
  const total = overview?.total
  const ref = useRef<HTMLDivElement>(null)

  useEffect(() => (queue ? undefined : review.listing.view()), [review, queue])
  useLayoutEffect(() => {
    ref.current?.scrollTo({ top: review.scrollTop })
  }, [review])

  function leaveQueue() {
    review.showQueue(false)
    requestAnimationFrame(() => handFocus(ref.current, '.lf-open-queue'))
  }

  function clearFilters() {
    handFocus(ref.current, '[type=search]')
    review.clearFilters()
  }

  return (
    <div
      ref={ref}
      className="lf lf-page"
      data-conversation-composer-overlay={sessionId && ''}
      onScroll={({ currentTarget }) => {
        // A dialog that is closing has no height, and so no position.
        if (currentTarget.clientHeight > 0) review.scrollTop = currentTarget.scrollTop
      }}
    >
      {queue ? (
        <div className="lf-column">
          <Unrated queue={queue} onClose={leaveQueue} />
        </div>
      ) : (
        <section className="lf-column" aria-label={t('title')}>
          <header className="lf-header">
            <div>
              {!sessionId && <h1>{t('title')}</h1>}
              <p className="lf-quiet">
                <span role="status">
                  {!!total &&
                    `${t(total === 1 ? 'list.total.one' : 'list.total', { count: number(total) })} · `}
                </span>
                {t('local')}
              </p>
            </div>
            <Button
              variant="outline"
              size="sm"
              className="lf-open-queue"
              onClick={() => review.showQueue(true)}
            >
              {t('unrated.open')}
            </Button>
            <ExportMenu review={review} disabled={rows.length === 0} />
            {onLeave && (
              <button type="button" className="lf-icon-button" aria-label={t('close')} onClick={onLeave}>
                <Icon name="close" />
              </button>
            )}
          </header>
          <Filters review={review} onClear={clearFilters} />
          {failure ? (
            <Failed what="problem.overview" failure={failure} onRetry={() => review.listing.refresh()} />
          ) : (
            !sessionId && (rows.length > 0 || loading) && <Charts review={review} />
          )}
          {!sessionId && !failure && (rows.length > 0 || loading) && <Complaints review={review} />}
          <RatingList review={review} onClearFilters={clearFilters} onLeave={onLeave} />
        </section>
      )}
    </div>
  )
}
