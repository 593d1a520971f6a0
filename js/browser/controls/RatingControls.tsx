import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef, useState, type ReactNode } from 'react'
import { Icon } from '../Icon'
import { handFocus, useEscape } from '../keyboard'
import type { Answer, AnswerState } from '../model/answer'
import { Popover } from '../Popover'
import { useStore } from '../services'
import { useText } from '../text'
import type { Rating } from '../wire'
import { Editor } from './Editor'
import { Status } from './Status'

interface Props {
  answer: Answer
  /** Under an answer the editor floats; elsewhere it opens in place. In the queue it needs no rating. */
  place: 'conversation' | 'row' | 'queue'
  /** The answer is gone from the log, so its rating can only be removed and brought back. */
  orphan?: boolean
  children?: ReactNode
}

/** The thumbs, the note with its editor, and what became of the last change. */
export function RatingControls({ answer, place, orphan = false, children }: Props) {
  const { t } = useText()
  const state = useStore(answer)
  const { opinion, pending, draft, removed, problem } = state
  const ref = useRef<HTMLDivElement>(null)
  const [open, setOpen] = useState(false)
  const written = draft ?? opinion ?? (place === 'queue' ? {} : undefined)
  if (open && !written) setOpen(false)

  function close() {
    // Without a rating, the note's button goes with the draft.
    handFocus(
      ref.current,
      place === 'queue' || answer.getSnapshot().opinion || answer.getSnapshot().draft
        ? '.lf-note'
        : '.lf-thumb',
    )
    setOpen(false)
  }
  useEscape(ref, open, close)

  function toggle(rating: Rating) {
    ref.current?.querySelector<HTMLElement>(`[data-rating=${rating}]`)?.focus()
    void answer.toggle(rating)
  }

  function thumb(rating: Rating) {
    const pressed = opinion?.rating === rating
    const label = t(pressed ? 'thumb.remove' : `thumb.${rating}`)
    const barred = orphan && !pressed && removed !== rating
    return (
      <Tooltip label={label} side="bottom">
        <button
          type="button"
          className="lf-icon-button lf-thumb"
          data-rating={rating}
          aria-label={label}
          aria-description={pressed ? t(`thumb.${rating}`) : undefined}
          aria-pressed={pressed}
          aria-disabled={barred}
          // The second click of a double click would take the first one back.
          onClick={({ detail }) => barred || detail > 1 || toggle(rating)}
        >
          <Icon name={rating} />
        </button>
      </Tooltip>
    )
  }

  const editor = open && written && <Editor answer={answer} written={written} onClose={close} />
  return (
    <div
      ref={ref}
      className="lf lf-controls"
      data-place={place}
      data-rated={opinion?.rating}
      data-pending={pending}
      data-in-use={Boolean(written ?? removed ?? pending ?? problem)}
    >
      <span className="lf-thumbs">
        {thumb('positive')}
        {thumb('negative')}
      </span>
      {written && (
        <NoteButton state={state} open={open} disabled={orphan && !draft} onClick={() => setOpen(!open)} />
      )}
      {editor && place !== 'conversation' && editor}
      {editor && place === 'conversation' && (
        <Popover label={t('editor.title')} placement="bottom-start" onDismiss={() => setOpen(false)}>
          {editor}
        </Popover>
      )}
      <span className="lf-notice" role="status">
        {removed && (
          <>
            {t('removed')}
            <button type="button" className="lf-link" onClick={() => toggle(removed)}>
              {t('undo')}
            </button>
          </>
        )}
      </span>
      {!editor && <Status state={state} />}
      {children}
    </div>
  )
}

interface NoteButtonProps {
  state: AnswerState
  open: boolean
  disabled: boolean
  onClick(): void
}

function NoteButton({ state: { opinion, draft }, open, disabled, onClick }: NoteButtonProps) {
  const { t } = useText()
  // While the editor shows the draft, this holds still.
  const unsaved = draft && (!open || !opinion)
  const { note, category, correction } = (unsaved ? draft : opinion) ?? {}
  const filled = Boolean(unsaved || note || category || correction)
  if (disabled && !filled) return null

  return (
    <button
      type="button"
      className="lf-note"
      data-filled={filled}
      aria-expanded={open}
      disabled={disabled}
      onClick={onClick}
    >
      {filled ? <span className="lf-unseen">{t('note.edit')}</span> : <Icon name="note" size={14} />}
      {unsaved && <span className="lf-tag lf-error">{t('note.unsaved')}</span>}
      {category && !(unsaved && note) && <span className="lf-tag">{t(`category.${category}`)}</span>}
      {correction && <span className="lf-tag">{t('correction.tag')}</span>}
      {filled ? note && <span className="lf-note-text">{note}</span> : t('note.add')}
    </button>
  )
}
