import type { Category, Rating } from '../wire'

export interface Details {
  readonly note?: string | undefined
  readonly category?: Category | undefined
  readonly correction?: string | undefined
}

export interface Opinion extends Details {
  readonly rating: Rating
}

const FIELDS = ['note', 'category', 'correction'] as const

/** A blank text is no text. */
const unlessBlank = (text?: string) => (text?.trim() ? text : undefined)

export const detailsOf = (details?: Details): Details => ({
  note: unlessBlank(details?.note),
  category: details?.category,
  correction: unlessBlank(details?.correction),
})

/** Whether an editor would show the two alike, to the last space. */
export const sameAsTyped = (a?: Details, b?: Details) =>
  FIELDS.every((field) => (a?.[field] ?? '') === (b?.[field] ?? ''))
export const sameDetails = (a?: Details, b?: Details) => sameAsTyped(detailsOf(a), detailsOf(b))
export const sameOpinion = (a?: Opinion, b?: Opinion) => a?.rating === b?.rating && sameDetails(a, b)
