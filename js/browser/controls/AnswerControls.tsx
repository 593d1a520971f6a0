import { useEffect } from 'react'
import { AgainControls } from '../again/AgainControls'
import type { Target } from '../model/answer'
import { Failed } from '../Notices'
import { RuleFromAnswer } from '../rules/MakeRule'
import { useServices, useStore } from '../services'
import { RatingControls } from './RatingControls'

/** Takes the place of the stock thumbs under an answer. */
export function AnswerControls({ sessionId, messageId }: Target) {
  const { answers, conversationOf, settings } = useServices()
  const conversation = conversationOf(sessionId)
  const { failure } = useStore(conversation)
  const wanted = useStore(settings) !== undefined

  useEffect(() => (wanted ? conversation.show(messageId) : undefined), [conversation, messageId, wanted])

  if (!wanted) return null
  return (
    <>
      <RatingControls key={sessionId} answer={answers.of({ sessionId, messageId })} place="conversation">
        {failure && <Failed what="problem.load" failure={failure} onRetry={() => conversation.refresh()} />}
        <RuleFromAnswer sessionId={sessionId} messageId={messageId} />
      </RatingControls>
      <AgainControls key={`again ${sessionId}`} sessionId={sessionId} messageId={messageId} />
    </>
  )
}
