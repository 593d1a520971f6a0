import type { ReactNode } from 'react'
import type { Row } from '../model/row'
import { useText } from '../text'
import type { Diff, Exchange, Excerpt, TurnItem } from '../wire'
import { DiffLines } from './DiffLines'

/** A diff of more lines than this starts folded. */
const MOST_OPEN_LINES = 24

type Folds = Pick<Row, 'folds'>
type Action = Extract<TurnItem, { type: 'action' }>

/** What was asked, what the agent did about it in order, and its answer. */
export function Turn({ row, exchange }: { row: Folds; exchange: Extract<Exchange, { available: true }> }) {
  const text = useText()
  const { t } = text
  const { turn, answer, figures } = exchange

  return (
    <>
      <ol className="lf-turn" aria-label={t('turn.title')}>
        {turn?.wokenBy && <Entry label={t('turn.request')}>{t('row.noQuestion')}</Entry>}
        {turn?.items.map((item, index) =>
          item.type === 'action' ? (
            <Entry key={index} label={item.tool} kind="action">
              <ActionView row={row} place={`${index}`} action={item} />
            </Entry>
          ) : (
            <Entry key={index} label={t(`turn.${item.type}`)} kind={item.type}>
              {item.type !== 'text' && item.from !== 'user' && (
                <span className="lf-tag">{t(`turn.from.${item.from}`)}</span>
              )}
              <p>{item.text}</p>
            </Entry>
          ),
        )}
        <Entry label={t('turn.answer')}>
          <p>{answer || t('row.noText')}</p>
          {turn?.cutOff && <span className="lf-error">{t('turn.cutOff')}</span>}
          {turn?.interrupted && <span className="lf-error">{t('turn.interrupted')}</span>}
        </Entry>
      </ol>
      <p className="lf-quiet lf-figures">{text.figures(figures)}</p>
    </>
  )
}

export function Entry({ label, kind, children }: { label: string; kind?: string; children: ReactNode }) {
  return (
    <li className="lf-entry" data-kind={kind}>
      <span>{label}</span>
      <div>{children}</div>
    </li>
  )
}

function ActionView({ row, place, action }: { row: Folds; place: string; action: Action }) {
  const { t } = useText()
  const title = (
    <>
      <code>{action.argument ?? t('turn.arguments')}</code>
      {action.failed && <span className="lf-tag lf-error">{t('turn.failed')}</span>}
      {action.nested && <span className="lf-tag">{t('turn.nested')}</span>}
    </>
  )
  return (
    <>
      <Fold row={row} place={place} title={title}>
        <Quoted label={t('turn.arguments')} excerpt={action.arguments} />
        {action.result ? (
          <Quoted label={t('turn.result')} excerpt={action.result} />
        ) : (
          <p className="lf-quiet">{t('turn.noResult')}</p>
        )}
      </Fold>
      {action.diffs.map((diff, index) => (
        <DiffView key={index} row={row} place={`${place}.${index}`} diff={diff} />
      ))}
    </>
  )
}

function Quoted({ label, excerpt: { text, omitted } }: { label: string; excerpt: Excerpt }) {
  const { t, number } = useText()
  return (
    <>
      <p className="lf-quiet">{label}</p>
      <pre>{text}</pre>
      {omitted > 0 && <p className="lf-quiet">{t('turn.omitted', { count: number(omitted) })}</p>}
    </>
  )
}

function DiffView({ row, place, diff }: { row: Folds; place: string; diff: Diff }) {
  const { t, number } = useText()
  const title = (
    <span className="lf-quiet">
      {t('turn.diff', { path: diff.path, added: number(diff.added), removed: number(diff.removed) })}
    </span>
  )
  return (
    <Fold row={row} place={place} title={title} open={diff.lines.length <= MOST_OPEN_LINES}>
      <DiffLines lines={diff.lines} />
      {diff.omitted > 0 && (
        <p className="lf-quiet">{t('turn.omittedLines', { count: number(diff.omitted) })}</p>
      )}
    </Fold>
  )
}

interface FoldProps {
  row: Folds
  place: string
  title: ReactNode
  open?: boolean
  children: ReactNode
}

function Fold({ row, place, title, open = false, children }: FoldProps) {
  return (
    <details
      open={row.folds.get(place) ?? open}
      onToggle={({ currentTarget }) => row.folds.set(place, currentTarget.open)}
    >
      <summary>{title}</summary>
      {children}
    </details>
  )
}
