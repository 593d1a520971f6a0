import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useId, useRef, type KeyboardEvent, type SyntheticEvent } from 'react'
import { belongsToIme, useInitialFocus } from '../keyboard'
import type { Answer } from '../model/answer'
import type { Details } from '../model/opinion'
import { TagCompletion } from '../rules/TagCompletion'
import { useServices, useStore } from '../services'
import { CATEGORIES, useText } from '../text'
import { Correction } from './Correction'
import { Status } from './Status'

const utf8 = new TextEncoder()

interface Props {
  answer: Answer
  /** The draft, or what is stored until something is typed. */
  written: Details
  onClose(): void
}

/** Edits a rating's note, category and correction. The draft lives in `answer`, so it outlasts this component. */
export function Editor({ answer, written, onClose }: Props) {
  const { t, number } = useText()
  const state = useStore(answer)
  const { opinion, draft, conflict, saving = false } = state
  const limit = useStore(useServices().settings)?.maxNoteBytes
  const ref = useInitialFocus<HTMLFormElement>('textarea')
  const note = useRef<HTMLTextAreaElement>(null)
  const counterId = useId()

  const used = utf8.encode(written.note).length
  // A stored note may stay, however long it is.
  const tooLong = limit !== undefined && used > limit && written.note !== opinion?.note

  const unrated = !opinion && !draft?.rating

  async function submit(event: SyntheticEvent) {
    event.preventDefault()
    if (!tooLong && (await answer.save())) onClose()
  }

  function cancel() {
    answer.discard()
    onClose()
  }

  function onKeyDown(event: KeyboardEvent) {
    const chord = event.key === 'Enter' && (event.ctrlKey || event.metaKey)
    if (chord && !belongsToIme(event.nativeEvent)) void submit(event)
  }

  return (
    <form ref={ref} className="lf-editor" onSubmit={submit} onKeyDown={onKeyDown}>
      <div className="lf-editor-field" data-invalid={tooLong}>
        <textarea
          ref={note}
          rows={3}
          aria-label={t('editor.note')}
          aria-describedby={counterId}
          aria-invalid={tooLong}
          placeholder={t('editor.hint')}
          readOnly={saving}
          value={written.note ?? ''}
          onChange={(event) => answer.type({ note: event.target.value })}
        />
        <TagCompletion field={note} onComplete={(text) => answer.type({ note: text })} />
        <span id={counterId} className={tooLong ? 'lf-error' : 'lf-quiet'}>
          {limit !== undefined && t('editor.bytes', { used: number(used), limit: number(limit) })}
        </span>
      </div>

      <div className="lf-categories" role="group" aria-label={t('editor.category')}>
        {CATEGORIES.map((category) => (
          <button
            key={category}
            type="button"
            aria-pressed={written.category === category}
            onClick={() => answer.type({ category: written.category === category ? undefined : category })}
          >
            {t(`category.${category}`)}
          </button>
        ))}
      </div>

      <Correction answer={answer} correction={written.correction} />

      {tooLong && (
        <div className="lf-alert" role="alert" data-tone="error">
          {t('editor.over')}
        </div>
      )}
      <Status state={state} />

      <div className="lf-actions">
        <span className="lf-quiet">{t(unrated ? 'editor.unrated' : 'local')}</span>
        <Button size="sm" disabled={saving} onClick={cancel}>
          {t('cancel')}
        </Button>
        <Button size="sm" variant="primary" type="submit" disabled={tooLong}>
          {t(unrated ? 'editor.done' : conflict === undefined ? 'editor.save' : 'editor.replace')}
        </Button>
      </div>
    </form>
  )
}
