import { useEffect } from 'react'
import { AgainControls } from '../again/AgainControls'
import type { Target } from '../model/answer'
import { Failed } from '../Notices'
import { RuleFromAnswer } from '../rules/MakeRule'
import { useServices, useStore } from '../services'
import { RatingControls } from './RatingControls'
import { Verdict } from './Verdict'

/** Takes the place of the stock thumbs under an answer. */
export function AnswerControls({ sessionId, messageId }: Target) {
  const { answers, conversationOf, settings } = useServices()
  const conversation = conversationOf(sessionId)
  const { others, failure } = useStore(conversation)
  const answer = answers.of({ sessionId, messageId })
  const { problem } = useStore(answer)
  const wanted = useStore(settings) !== undefined

  useEffect(() => (wanted ? conversation.show(messageId) : undefined), [conversation, messageId, wanted])

  if (!wanted) return null
  return (
    <>
      <RatingControls key={sessionId} answer={answer} place="conversation">
        <RuleFromAnswer sessionId={sessionId} messageId={messageId} />
        {others.map(
          (record) => record.messageId === messageId && <Verdict key={record.id} record={record} />,
        )}
        {failure && !problem && (
          <Failed what="problem.load" failure={failure} onRetry={() => conversation.refresh()} />
        )}
      </RatingControls>
      <AgainControls key={`again ${sessionId}`} sessionId={sessionId} messageId={messageId} />
    </>
  )
}
