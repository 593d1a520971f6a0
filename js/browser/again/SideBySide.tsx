import { useLayoutEffect, useRef, useState } from 'react'
import { Icon } from '../Icon'
import { useEscape } from '../keyboard'
import type { Target } from '../model/answer'
import { answerKey } from '../model/answers'
import { Failed, Waiting } from '../Notices'
import { Select } from '../page/Select'
import { TextSkeleton } from '../page/TextSkeleton'
import { useServices } from '../services'
import { useText } from '../text'
import { AnswerPair } from './AnswerPair'
import type { Rival } from './rivals'
import { useLoaded } from './useLoaded'

/** An answer beside another to the same prompt, over the app. */
export function SideBySide({ target, onClose }: { target: Target; onClose(): void }) {
  const { again } = useServices()
  const { t, number } = useText()
  const dialog = useRef<HTMLDialogElement>(null)
  const close = () => dialog.current?.close()
  useEscape(dialog, true, close)
  useLayoutEffect(() => dialog.current?.showModal(), [])

  const rivals = useLoaded(again.rivalsOf, target)
  const [key, setKey] = useState<string>()
  const rival = rivals.value?.find((it) => answerKey(it) === key) ?? rivals.value?.[0]
  const label = ({ sessionId }: Rival, index: number) =>
    `${number(index + 1)}. ${again.sessions.titleOf(sessionId) ?? sessionId}`

  return (
    <dialog
      ref={dialog}
      className="lf-dialog lf-sides-dialog"
      aria-label={t('sides.title')}
      onClose={onClose}
      onPointerDown={(event) => event.target === dialog.current && close()}
    >
      <div className="lf-sides-frame">
        <header>
          <h1>{t('sides.title')}</h1>
          {rival && rivals.value && rivals.value.length > 1 && (
            <Select
              label={t('sides.other')}
              value={answerKey(rival)}
              choices={rivals.value.map((it, index) => [answerKey(it), label(it, index)])}
              onChange={setKey}
            />
          )}
          <button type="button" className="lf-icon-button" aria-label={t('close')} onClick={close}>
            <Icon name="close" />
          </button>
        </header>
        {rivals.failure && <Failed what="sides.unread" failure={rivals.failure} onRetry={rivals.reload} />}
        {rivals.loading && <Loading />}
        {rivals.value && !rival && <p role="status">{t('sides.none')}</p>}
        {rival && <Loaded key={answerKey(rival)} target={target} rival={rival} />}
      </div>
    </dialog>
  )
}

function Loaded({ target, rival }: { target: Target; rival: Rival }) {
  const { again } = useServices()
  const { t } = useText()
  const [mine, other] = [useLoaded(again.attemptOf, target), useLoaded(again.attemptOf, rival)]
  const failed = [mine, other].find(({ failure }) => failure)

  if (failed?.failure) return <Failed what="sides.unread" failure={failed.failure} onRetry={failed.reload} />
  if (!mine.value || !other.value) return <Loading />
  if (!mine.value.ok || !other.value.ok) return <p role="status">{t('sides.gone')}</p>
  const [a, b] = [
    { target, attempt: mine.value.value },
    { target: rival, attempt: other.value.value },
  ]
  // The earlier is A, from whichever of the two this was opened.
  const [first, second] = (a.attempt.answeredAt ?? 0) <= (b.attempt.answeredAt ?? 0) ? [a, b] : [b, a]
  return <AnswerPair first={first} second={second} samePrompt={rival.samePrompt} />
}

function Loading() {
  return (
    <div role="status">
      <TextSkeleton />
      <Waiting to="load" />
    </div>
  )
}
