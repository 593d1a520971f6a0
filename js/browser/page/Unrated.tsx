import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef, type KeyboardEvent } from 'react'
import { RatingControls } from '../controls/RatingControls'
import { useEscape } from '../keyboard'
import type { Card, UnratedQueue } from '../model/unrated'
import { Failed, Waiting } from '../Notices'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import { Turn } from './Turn'

/** The unrated turns, one at a time, with a key for each thing that there is to do. */
export function Unrated({ queue, onClose }: { queue: UnratedQueue; onClose(): void }) {
  const { t, number } = useText()
  const { cards, index, hasMore, unread, rated } = useStore(queue)
  const { loading, failure } = useStore(queue.batch)
  const card = cards[index]
  const ref = useRef<HTMLElement>(null)
  useEscape(ref, true, onClose)

  // The card's own controls go with it, so the keys need the focus here.
  useEffect(() => {
    ref.current?.focus({ preventScroll: true })
    ref.current?.closest('.lf-page')?.scrollTo({ top: 0 })
  }, [index])

  const commands = [
    { key: 'g', name: 'rating.positive', can: card, run: () => queue.rate('positive') },
    { key: 'b', name: 'rating.negative', can: card, run: () => queue.rate('negative') },
    {
      key: 'n',
      name: 'editor.note',
      can: card,
      run: () => ref.current?.querySelector<HTMLElement>('.lf-note')?.click(),
    },
    { key: 's', name: 'unrated.skip', can: card, run: () => queue.goTo(index + 1) },
    { key: 'p', name: 'unrated.back', can: index > 0, run: () => queue.goTo(index - 1) },
    { key: 'u', name: 'undo', can: rated.length > 0, run: () => queue.undo() },
  ] as const

  function onKeyDown(event: KeyboardEvent) {
    const command = commands.find(({ key }) => key === event.key.toLowerCase())
    const typing = (event.target as Element).closest('.lf-editor')
    if (!command?.can || typing || event.ctrlKey || event.metaKey || event.altKey) return
    event.preventDefault()
    event.stopPropagation()
    // A key that is held would rate turns that nobody has read.
    if (!event.repeat) command.run()
  }

  return (
    <section
      ref={ref}
      className="lf-unrated"
      tabIndex={-1}
      aria-label={t('unrated.title')}
      onKeyDown={onKeyDown}
    >
      <header>
        <div className="lf-header">
          <p role="status">
            <strong>{t('unrated.title')}</strong>{' '}
            <span className="lf-quiet">
              {card &&
                t('unrated.place', {
                  index: number(index + 1),
                  count: number(cards.length) + (hasMore ? '+' : ''),
                })}
            </span>
          </p>
          <Button variant="outline" size="sm" onClick={onClose}>
            {t('unrated.leave')}
          </Button>
        </div>
        <div className="lf-keys">
          {commands.map(({ key, name, can, run }) => (
            <button key={key} type="button" aria-keyshortcuts={key} disabled={!can} onClick={run}>
              <kbd aria-hidden>{key.toUpperCase()}</kbd> {t(name)}
            </button>
          ))}
        </div>
        {cards.map(
          (other, at) =>
            other !== card && <Unsettled key={other.key} card={other} onShow={() => queue.goTo(at)} />,
        )}
        {unread > 0 && <p className="lf-quiet">{t('unrated.unread', { count: number(unread) })}</p>}
      </header>
      {card ? (
        <CardView key={card.key} card={card} />
      ) : failure ? (
        <Failed what="problem.unrated" failure={failure} onRetry={() => queue.readAhead()} />
      ) : (
        <div className="lf-placeholder" role="status">
          {loading ? (
            <Waiting to="load" label="loading" />
          ) : (
            <h2>{t(cards.length > 0 ? 'unrated.end' : 'unrated.none')}</h2>
          )}
        </div>
      )}
    </section>
  )
}

function CardView({ card }: { card: Card }) {
  const { t, moment } = useText()
  const { turn } = card
  const session = useStore(useServices().ctx.sessions.list).byId[turn.sessionId]
  return (
    <div className="lf-row">
      <div className="lf-facts">
        <span>{turn.model ?? t('chart.unknownModel')}</span>
        {session && <span>{session.displayTitle}</span>}
        <time dateTime={new Date(turn.finishedAt).toISOString()}>{moment(turn.finishedAt)}</time>
      </div>
      <RatingControls answer={card.answer} place="queue" />
      <div className="lf-details">
        {turn.exchange.available && <Turn row={card} exchange={turn.exchange} />}
      </div>
    </div>
  )
}

/** The queue moves on before the host has answered, so it reports on the turns left behind. */
function Unsettled({ card: { turn, answer }, onShow }: { card: Card; onShow(): void }) {
  const text = useText()
  const { pending, problem } = useStore(answer)
  if (pending)
    return (
      <p role="status">
        <Waiting to="save" label="saving" />
      </p>
    )
  if (!problem) return null
  return (
    <div className="lf-alert" role="alert" data-tone="error">
      {text.problem(problem)}{' '}
      <button type="button" className="lf-link" onClick={onShow}>
        {text.t('unrated.show', { time: text.moment(turn.finishedAt) })}
      </button>
    </div>
  )
}
