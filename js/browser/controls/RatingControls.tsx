import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef, type ReactNode } from 'react'
import type { Rating } from '../../api/types'
import { Icon } from '../Icon'
import type { Answer } from '../model/answer'
import { Popover } from '../Popover'
import { useStore } from '../services'
import { useText } from '../text'
import { Editor } from './Editor'

interface Props {
  answer: Answer
  /** Under an answer the editor floats; in a row of the page it opens in place. */
  place: 'conversation' | 'row'
  /** The answer is gone from the log, so its rating can only be removed. */
  orphan?: boolean
  /** Shown when there is nothing to say about the last change. */
  children?: ReactNode
}

/** The thumbs, the note with its editor, and what became of the last change. */
export function RatingControls({ answer, place, orphan = false, children }: Props) {
  const text = useText()
  const { t } = text
  const { opinion, removed, draft, editing, problem } = useStore(answer)
  const ref = useRef<HTMLDivElement>(null)

  function thumb(rating: Rating) {
    const pressed = opinion?.rating === rating
    const label = t(pressed ? 'thumb.remove' : `thumb.${rating}`)
    return (
      <Tooltip label={label} side="bottom">
        <button
          type="button"
          className="lf-icon-button lf-thumb"
          data-rating={rating}
          aria-label={label}
          aria-description={pressed ? t(`thumb.${rating}`) : undefined}
          aria-pressed={pressed}
          disabled={orphan && !pressed}
          onClick={() => answer.toggle(rating)}
        >
          <Icon name={rating} />
        </button>
      </Tooltip>
    )
  }

  function undo(rating: Rating) {
    ref.current?.querySelector<HTMLElement>(`[data-rating=${rating}]`)?.focus()
    void answer.undo()
  }

  const editor = editing && draft && <Editor answer={answer} draft={draft} />
  const complaint = problem && !editor && text.problem(problem)
  const undoable = !opinion && removed

  return (
    <div ref={ref} className="lf lf-controls" data-place={place} data-rated={opinion?.rating}>
      <span className="lf-thumbs">
        {thumb('positive')}
        {thumb('negative')}
      </span>
      {(opinion ?? draft) && <NoteButton answer={answer} disabled={orphan} />}
      {editor && place === 'row' && editor}
      {editor && place === 'conversation' && (
        <Popover
          anchor={ref}
          label={t('editor.title')}
          placement="bottom-start"
          onDismiss={() => answer.close()}
        >
          {editor}
        </Popover>
      )}
      {/* Always there, because a screen reader announces only changes to a region that it already knows. */}
      <span className="lf-notice" role="status">
        {complaint ? (
          <span className="lf-error" title={complaint}>
            {complaint}
          </span>
        ) : (
          undoable && <span>{t('removed')}</span>
        )}
        {undoable && !orphan && (
          <button type="button" className="lf-link" onClick={() => undo(undoable.rating)}>
            {t('undo')}
          </button>
        )}
      </span>
      {!complaint && children}
    </div>
  )
}

function NoteButton({ answer, disabled }: { answer: Answer; disabled: boolean }) {
  const { t } = useText()
  const { opinion, draft, editing = false } = useStore(answer)
  const { note, category } = opinion ?? {}
  const unsaved = draft && !editing
  const filled = !unsaved && Boolean(note ?? category)
  if (disabled && !filled) return null

  return (
    <button
      type="button"
      className="lf-note"
      data-filled={filled}
      aria-expanded={editing}
      disabled={disabled}
      onClick={() => (editing ? answer.close() : answer.open())}
    >
      {filled ? (
        <>
          <span className="lf-unseen">{t('note.edit')}</span>
          {category && <span className="lf-tag">{t(`category.${category}`)}</span>}
          {note && <span className="lf-note-text">{note}</span>}
        </>
      ) : (
        <>
          <Icon name="note" size={14} />
          <span className={unsaved ? 'lf-error' : undefined}>{t(unsaved ? 'note.unsaved' : 'note.add')}</span>
        </>
      )}
    </button>
  )
}
