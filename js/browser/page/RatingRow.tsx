import { useState } from 'react'
import { RatingControls } from '../controls/RatingControls'
import { Verdict } from '../controls/Verdict'
import { Icon } from '../Icon'
import type { Row } from '../model/row'
import { openSession, revealAnswer, useIsArchived } from '../navigation'
import { RuleFromAnswer } from '../rules/MakeRule'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import type { Match } from '../wire'
import { RatingDetails } from './RatingDetails'
import { TextSkeleton } from './TextSkeleton'

interface Props {
  row: Row
  /** Text that is not there yet is not on its way either. */
  textFailed: boolean
  showSession: boolean
  onLeave: (() => void) | undefined
}

export function RatingRow({ row, textFailed, showSession, onLeave }: Props) {
  const services = useServices()
  const { t, moment, summary } = useText()
  const { record, exchange, expanded = false } = useStore(row)
  const rated = useStore(row.answer).opinion !== undefined
  const session = useStore(services.ctx.sessions.list).byId[record.sessionId]
  const archived = useIsArchived(record.sessionId)
  const [cannotOpen, setCannotOpen] = useState(false)
  const orphan = exchange?.available === false && exchange.reason !== 'log-unreadable'

  function jump(seq: number | undefined) {
    if (archived) return row.expand(!expanded)
    try {
      openSession(services.ctx, record.sessionId)
    } catch {
      setCannotOpen(true)
      return row.expand(true)
    }
    onLeave?.()
    void revealAnswer(services, record, seq)
  }

  return (
    <li className="lf-row">
      {!exchange && (textFailed ? <p className="lf-quiet">{t('row.notLoaded')}</p> : <TextSkeleton />)}
      {exchange?.available && (
        <button
          type="button"
          className="lf-exchange"
          title={archived ? undefined : t('row.open')}
          onClick={() => jump(exchange.seq)}
        >
          <span className="lf-question">{exchange.question || t('row.noQuestion')}</span>
          {exchange.summary.parts.length > 0 && (
            <span className="lf-summary">{summary(exchange.summary)}</span>
          )}
          <span className="lf-answer">{exchange.answer || t('row.noText')}</span>
        </button>
      )}
      {exchange?.available === false && (
        <div className="lf-exchange">
          <span className="lf-question lf-quiet">{t(`row.${exchange.reason}`)}</span>
          <span className="lf-answer">{t(orphan ? 'row.orphan' : 'row.unreadable')}</span>
        </div>
      )}
      {record.match && <Matched match={record.match} />}

      {record.rater ? (
        <Verdict record={record} />
      ) : (
        <RatingControls answer={row.answer} place="row" orphan={orphan} />
      )}

      <div className="lf-facts">
        <span title={record.provider}>{record.model ?? t('chart.unknownModel')}</span>
        {showSession && session && <span title={record.workspace}>{session.displayTitle}</span>}
        {archived && <span>{t('row.archived')}</span>}
        <time dateTime={new Date(record.createdAt).toISOString()}>{moment(record.createdAt)}</time>
        {rated && (
          <button
            type="button"
            className="lf-link lf-disclosure"
            aria-expanded={expanded}
            onClick={() => row.expand(!expanded)}
          >
            {t('row.details')}
            <Icon name="chevron" size={14} />
          </button>
        )}
        {!record.rater && <RuleFromAnswer sessionId={record.sessionId} messageId={record.messageId} />}
      </div>
      {rated && expanded && (archived || cannotOpen) && (
        <p className="lf-alert" role="status">
          {t(archived ? 'row.archived.hint' : 'problem.open')}
        </p>
      )}
      {rated && expanded && <RatingDetails row={row} />}
    </li>
  )
}

function Matched({ match: { place, tool = '', before, text, after } }: { match: Match }) {
  const { t } = useText()
  return (
    <p className="lf-match">
      <span className="lf-tag">{t(`match.${place}`, { tool })}</span> {before}
      <mark>{text}</mark>
      {after}
    </p>
  )
}
