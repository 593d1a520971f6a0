import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef, useState } from 'react'
import { RatingControls } from '../controls/RatingControls'
import { handFocus, useEscape, useInitialFocus } from '../keyboard'
import type { Target } from '../model/answer'
import { Failed, Waiting } from '../Notices'
import { Turn } from '../page/Turn'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import type { Attempt } from '../wire'
import { VERDICTS, type PairState, type Verdict } from './pair'

const NAMES = ['A', 'B'] as const

interface Shown {
  readonly target: Target
  readonly attempt: Attempt
}

/** Two turns, and the four things that can be said of them. */
export function AnswerPair({
  first,
  second,
  samePrompt,
}: {
  first: Shown
  second: Shown
  samePrompt: boolean
}) {
  const { again, answers } = useServices()
  const { t } = useText()
  const [pair] = useState(() => again.pairOf(first.target, second.target))
  const { busy, warning, failure } = useStore(pair)
  const states = [useStore(answers.of(first.target)), useStore(answers.of(second.target))]
  const footer = useRef<HTMLElement>(null)

  const verdicts = Object.keys(VERDICTS) as Verdict[]
  const stored = verdicts.find((verdict) =>
    states.every(({ opinion, pending }, side) => !pending && opinion?.rating === VERDICTS[verdict][side]),
  )

  function leaveWarning(verdict: Verdict, then: () => void) {
    handFocus(footer.current, `[data-verdict=${verdict}]`)
    then()
  }

  return (
    <>
      <div className="lf-sides">
        <Column name={NAMES[0]} {...first} />
        <Column name={NAMES[1]} {...second} />
      </div>
      <footer ref={footer}>
        {!samePrompt && <p className="lf-alert">{t('sides.otherPrompt')}</p>}
        {failure && <Failed what="sides.failed" failure={failure} />}
        {warning && (
          <FlipWarning
            {...warning}
            onKeep={() => leaveWarning(warning.verdict, () => pair.dismiss())}
            onFlip={() =>
              leaveWarning(warning.verdict, () => void pair.judge(warning.verdict, warning.flips))
            }
          />
        )}
        <div className="lf-verdicts" role="group" aria-label={t('sides.question')}>
          {verdicts.map((verdict) => (
            <button
              key={verdict}
              type="button"
              data-verdict={verdict}
              aria-pressed={verdict === stored}
              onClick={() => void pair.judge(verdict)}
            >
              {t(`sides.${verdict}`)}
            </button>
          ))}
        </div>
        <p className="lf-quiet" role="status">
          {busy ? <Waiting to="save" label="saving" /> : stored && !warning && t('sides.stored')}
        </p>
      </footer>
    </>
  )
}

function Column({ name, target, attempt: { model, provider, exchange } }: Shown & { name: string }) {
  const { answers, conversationOf } = useServices()
  const { t, summary, figures } = useText()
  const [folds] = useState(() => new Map<string, boolean>())
  const { sessionId, messageId } = target
  useEffect(() => conversationOf(sessionId).show(messageId), [conversationOf, sessionId, messageId])

  return (
    <section aria-label={t('sides.answer', { name })}>
      <div>
        <h2>
          <span className="lf-tag">{name}</span>{' '}
          <span title={provider}>{model ?? t('chart.unknownModel')}</span>
        </h2>
        <p className="lf-quiet">{figures(exchange.figures)}</p>
        <p className="lf-quiet">{summary(exchange.summary) || t('sides.noActions')}</p>
      </div>
      <div className="lf-side-rating">
        <RatingControls answer={answers.of(target)} place="row" />
      </div>
      <div className="lf-details">
        <Turn row={{ folds }} exchange={{ available: true, ...exchange }} />
      </div>
    </section>
  )
}

type WarningProps = NonNullable<PairState['warning']> & { onKeep(): void; onFlip(): void }

function FlipWarning({ verdict, flips, onKeep, onFlip }: WarningProps) {
  const { t } = useText()
  const ref = useInitialFocus<HTMLDivElement>('button')
  useEscape(ref, true, onKeep)
  const changes = VERDICTS[verdict].flatMap((wanted, side) =>
    flips.includes(side) ? t(`sides.flip.${wanted}`, { name: NAMES[side] ?? '' }) : [],
  )
  return (
    <div ref={ref} className="lf-alert lf-flip" data-tone="warning">
      <p role="alert">{changes.join(' ')}</p>
      <Button size="sm" onClick={onKeep}>
        {t('cancel')}
      </Button>
      {/* This can appear under the pointer between the two halves of a double click. */}
      <Button size="sm" variant="primary" onClick={({ detail }) => detail > 1 || onFlip()}>
        {t('sides.flip')}
      </Button>
    </div>
  )
}
