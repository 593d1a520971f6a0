import type { Rating } from '../wire'
import type { Details } from './opinion'

/** What was typed and is not saved. */
export interface Draft extends Details {
  /** Used only if the stored rating has gone. In the queue a note can come before its thumb, and has none. */
  readonly rating?: Rating | undefined
  /** What was stored when the typing began. If that has changed, saving would overwrite something new. */
  readonly base: Details
}

const PREFIX = 'dsh-local-feedback.draft:'

/** Drafts are in `sessionStorage`, which outlasts a reload and ends with the browser's tab. */
export function loadDraft(answerKey: string): Draft | undefined {
  return inStorage(() => JSON.parse(sessionStorage.getItem(PREFIX + answerKey) ?? 'null') ?? undefined)
}

export function keepDraft(answerKey: string, draft: Draft | undefined): void {
  const key = PREFIX + answerKey
  inStorage(() =>
    draft ? sessionStorage.setItem(key, JSON.stringify(draft)) : sessionStorage.removeItem(key),
  )
}

/** A storage that is full or forbidden must not stop the typing: the draft is in memory too. */
function inStorage<Value>(use: () => Value): Value | undefined {
  try {
    return use()
  } catch (error) {
    console.warn('dsh-local-feedback cannot keep this draft over a reload.', error)
    return undefined
  }
}
