import { useState } from 'react'
import { RatingControls } from '../controls/RatingControls'
import { Icon } from '../Icon'
import type { Row } from '../model/listing'
import { openSession, revealAnswer } from '../navigation'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import { RatingDetails } from './RatingDetails'
import { TextSkeleton } from './TextSkeleton'

interface Props {
  row: Row
  showSession: boolean
  onLeave: (() => void) | undefined
}

export function RatingRow({ row: { record, answer, exchange }, showSession, onLeave }: Props) {
  const services = useServices()
  const { t, moment } = useText()
  const rated = useStore(answer).opinion !== undefined
  const session = useStore(services.ctx.sessions.list).byId[record.sessionId]
  const [expanded, setExpanded] = useState(false)
  const [cannotOpen, setCannotOpen] = useState(false)
  const orphan = exchange?.available === false && exchange.reason !== 'log-unreadable'

  function jump(seq: number | undefined) {
    try {
      openSession(services.ctx, record.sessionId)
    } catch {
      setCannotOpen(true)
      return
    }
    onLeave?.()
    void revealAnswer(services, record, seq)
  }

  return (
    <li className="lf-row">
      {!exchange && <TextSkeleton />}
      {exchange?.available && (
        <button
          type="button"
          className="lf-exchange"
          title={t('row.open')}
          onClick={() => jump(exchange.seq)}
        >
          <span className="lf-question">{exchange.question || t('row.noQuestion')}</span>
          <span className="lf-answer">{exchange.answer || t('row.noText')}</span>
        </button>
      )}
      {exchange?.available === false && (
        <div className="lf-exchange" title={exchange.detail}>
          <span className="lf-question lf-quiet">{t(`row.${exchange.reason}`)}</span>
          <span className="lf-answer">{orphan ? t('row.orphan') : exchange.detail}</span>
        </div>
      )}

      <RatingControls answer={answer} place="row" orphan={orphan}>
        {cannotOpen && (
          <span className="lf-notice lf-error" role="alert">
            {t('problem.open')}
          </span>
        )}
      </RatingControls>

      <div className="lf-facts">
        <span title={record.provider}>{record.model ?? t('chart.unknownModel')}</span>
        {showSession && session && <span title={record.workspace}>{session.displayTitle}</span>}
        <time dateTime={new Date(record.createdAt).toISOString()}>{moment(record.createdAt)}</time>
        {rated && (
          <button
            type="button"
            className="lf-link lf-disclosure"
            aria-expanded={expanded}
            onClick={() => setExpanded(!expanded)}
          >
            {t('row.details')}
            <Icon name="chevron" size={14} />
          </button>
        )}
      </div>
      {rated && expanded && <RatingDetails record={record} />}
    </li>
  )
}
