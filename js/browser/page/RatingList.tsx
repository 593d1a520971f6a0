import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef, type ReactNode } from 'react'
import { Icon, type IconName } from '../Icon'
import { handFocus } from '../keyboard'
import { datesAreReversed, isFiltered, type Review } from '../model/review'
import type { Row } from '../model/row'
import { Failed, Waiting } from '../Notices'
import { useStore } from '../services'
import { useText } from '../text'
import { RatingRow } from './RatingRow'
import { TextSkeleton } from './TextSkeleton'

interface Props {
  review: Review
  onClearFilters(): void
  onLeave: (() => void) | undefined
}

export function RatingList({ review, onClearFilters, onLeave }: Props) {
  const { t, number } = useText()
  const { listing } = review
  const { rows, aside, hasMore, unsearched = 0, loading, failed } = useStore(listing)
  const { mentions, tool } = useStore(review).chosen
  const ref = useRef<HTMLOListElement>(null)

  // The rows that "Show more" brings begin where it stood, so the keyboard goes on from the first of them.
  const firstNew = useRef<number>()
  useEffect(() => {
    if (loading || firstNew.current === undefined) return
    const row = ref.current?.children[firstNew.current]
    if (row)
      handFocus(
        ref.current?.parentElement ?? null,
        `.lf-rows > :nth-child(${firstNew.current + 1}) .lf-thumb`,
      )
    firstNew.current = undefined
  }, [loading])

  function more() {
    firstNew.current = rows.length
    listing.more()
  }

  const item = (row: Row) => (
    <RatingRow
      key={row.key}
      row={row}
      textFailed={failed !== undefined}
      showSession={!review.sessionId}
      onLeave={onLeave}
    />
  )

  return (
    <>
      {aside.length > 0 && (
        <details className="lf-aside">
          <summary>{t('list.aside', { count: number(aside.length) })}</summary>
          <ol>{aside.map(item)}</ol>
        </details>
      )}
      <div className="lf-list-status" role="status">
        {loading === 'rows' && (
          <Waiting to="load" label={mentions ? 'list.searching' : 'loading'}>
            {(mentions || tool) && (
              <button type="button" className="lf-link" onClick={() => listing.cancel()}>
                {t('cancel')}
              </button>
            )}
          </Waiting>
        )}
        {failed && failed.part !== 'more' && (
          <Failed
            what={failed.part === 'text' ? 'problem.text' : 'problem.load'}
            failure={failed.failure}
            onRetry={() => listing.retry()}
          />
        )}
      </div>
      {unsearched > 0 && (
        <p className="lf-alert" role="status" data-tone="warning">
          {t('list.unsearched', { count: number(unsearched) })}
        </p>
      )}
      {rows.length > 0 ? (
        <div>
          <ol ref={ref} className="lf-rows" aria-label={t('title')} aria-busy={loading === 'rows'}>
            {rows.map(item)}
          </ol>
          {hasMore && (
            <div className="lf-more">
              {failed?.part === 'more' && <Failed what="problem.more" failure={failed.failure} />}
              <Button variant="outline" size="sm" onClick={more}>
                {t('list.more')}
              </Button>
              <span role="status">{loading === 'more' && <Waiting to="load" label="loading" />}</span>
            </div>
          )}
        </div>
      ) : loading ? (
        <div aria-hidden>
          {[1, 2, 3].map((key) => (
            <div key={key} className="lf-row">
              <TextSkeleton />
            </div>
          ))}
        </div>
      ) : (
        !failed && <NoRows review={review} onClearFilters={onClearFilters} />
      )}
    </>
  )
}

function NoRows({ review, onClearFilters }: Omit<Props, 'onLeave'>) {
  const { chosen } = useStore(review)
  const { t } = useText()
  if (useStore(review.listing).cancelled) {
    return (
      <Placeholder icon="search" reason="list.cancelled">
        <Button variant="outline" size="sm" onClick={() => review.ask()}>
          {t('list.searchAgain')}
        </Button>
      </Placeholder>
    )
  }
  if (!isFiltered(chosen)) return <Placeholder icon="positive" reason="list.empty" />
  return (
    <Placeholder icon="search" reason={datesAreReversed(chosen) ? 'filter.reversed' : 'list.noMatch'}>
      <Button variant="outline" size="sm" onClick={onClearFilters}>
        {t('filter.clear')}
      </Button>
    </Placeholder>
  )
}

interface PlaceholderProps {
  icon: IconName
  reason: 'list.empty' | 'list.noMatch' | 'list.cancelled' | 'filter.reversed'
  children?: ReactNode
}

function Placeholder({ icon, reason, children }: PlaceholderProps) {
  const { t } = useText()
  return (
    <div className="lf-placeholder" role="status">
      <Icon name={icon} size={28} />
      <h2>{t(reason)}</h2>
      <p className="lf-quiet">{t(`${reason}.hint`)}</p>
      {children}
    </div>
  )
}
