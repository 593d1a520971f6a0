import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactNode } from 'react'
import { Icon, type IconName } from '../Icon'
import type { Listing } from '../model/listing'
import { useStore } from '../services'
import { useText } from '../text'
import { RatingRow } from './RatingRow'
import { TextSkeleton } from './TextSkeleton'

interface Props {
  listing: Listing
  showSession: boolean
  /** Given while a filter is chosen. */
  onClearFilters: (() => void) | undefined
  onLeave: (() => void) | undefined
}

export function RatingList({ listing, showSession, onClearFilters, onLeave }: Props) {
  const { t, reason } = useText()
  const { shown, loading, failure } = useStore(listing)
  const button = (label: string, onClick: () => void) => (
    <Button variant="outline" size="sm" onClick={onClick}>
      {label}
    </Button>
  )
  const retry = button(t('retry'), () => listing.retry())

  if (!shown?.rows.length) {
    if (failure) {
      return (
        <Placeholder icon="warning" title={t('problem.load')} hint={reason(failure.error)}>
          {retry}
        </Placeholder>
      )
    }
    if (loading) {
      return (
        <div role="status" aria-label={t('loading')}>
          {[1, 2, 3].map((key) => (
            <div key={key} className="lf-row">
              <TextSkeleton />
            </div>
          ))}
        </div>
      )
    }
    return onClearFilters ? (
      <Placeholder icon="search" title={t('list.noMatch')} hint={t('list.noMatch.hint')}>
        {button(t('filter.clear'), onClearFilters)}
      </Placeholder>
    ) : (
      <Placeholder icon="positive" title={t('list.empty')} hint={t('list.empty.hint')} />
    )
  }

  return (
    <>
      {failure && (
        <div className="lf-alert lf-actions" role="alert" data-tone="error">
          <span>
            {t('problem.load')} · {reason(failure.error)}
          </span>
          {retry}
        </div>
      )}
      <ol className="lf-rows" aria-label={t('title')} aria-busy={loading}>
        {shown.rows.map((row) => (
          <RatingRow key={row.key} row={row} showSession={showSession} onLeave={onLeave} />
        ))}
      </ol>
      {shown.next && <div className="lf-more">{button(t('list.more'), () => listing.more())}</div>}
    </>
  )
}

function Placeholder(props: { icon: IconName; title: string; hint: string; children?: ReactNode }) {
  return (
    <div className="lf-placeholder" role={props.icon === 'warning' ? 'alert' : 'status'}>
      <Icon name={props.icon} size={28} />
      <h2>{props.title}</h2>
      <p className="lf-quiet">{props.hint}</p>
      {props.children}
    </div>
  )
}
