import type { Target } from '../model/answer'
import { answerKey } from '../model/answers'
import type { Remotes } from '../remote'
import type { Tries } from './tries'

/** As many as `alternatives` takes. */
const MOST_SESSIONS = 20

/** Another answer to the request that an answer had. */
export interface Rival extends Target {
  /** False for a try that the model saw otherwise, as after a new rule. `compare` and `dpo` pass it over. */
  readonly samePrompt: boolean
}

/** This browser's tries of the turn, the latest first, and then any other answers to the same prompt. */
export async function findRivals(
  target: Target,
  remote: Remotes['localFeedback'],
  tries: Tries,
  signal: AbortSignal,
): Promise<Rival[]> {
  const tried = tries.othersOf(target).toReversed().slice(0, MOST_SESSIONS)
  const sessions = tried.map(({ sessionId }) => sessionId)
  const { answers } = await remote.alternatives({ ...target, sessions }, signal)
  const same = new Set(answers.map(answerKey))
  const seen = tried.flatMap(({ sessionId, messageId }) => (messageId ? { sessionId, messageId } : []))
  const all = new Map([...seen, ...answers].map((answer) => [answerKey(answer), answer]))
  return [...all].map(([key, { sessionId, messageId }]) => ({
    sessionId,
    messageId,
    samePrompt: same.has(key),
  }))
}
