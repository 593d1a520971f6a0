import { useEffect } from 'react'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import { RatingControls } from './RatingControls'

/** Takes the place of the stock thumbs under an answer. */
export function AnswerControls({ sessionId, messageId }: { sessionId: string; messageId: string }) {
  const { controllerOf, settings } = useServices()
  const { t, reason } = useText()
  const controller = controllerOf(sessionId)
  const answer = controller.answer(messageId)
  const { failure } = useStore(controller)
  const wanted = useStore(settings) !== undefined

  useEffect(() => (wanted ? controller.view() : undefined), [controller, wanted])
  useEffect(
    () => () => {
      answer.close()
      answer.dismiss()
    },
    [answer],
  )

  if (!wanted) return null
  return (
    <RatingControls answer={answer} place="conversation">
      {failure && (
        <span className="lf-notice">
          <span title={reason(failure.error)}>{t('problem.load')}</span>
          <button type="button" className="lf-link" onClick={() => controller.invalidate()}>
            {t('retry')}
          </button>
        </span>
      )}
    </RatingControls>
  )
}
