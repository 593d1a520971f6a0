import type { Category, Rating } from '../wire'

export interface Details {
  readonly note?: string | undefined
  readonly category?: Category | undefined
}

export interface Opinion extends Details {
  readonly rating: Rating
}

/** A blank note is no note. */
const noteOf = (details?: Details) => (details?.note?.trim() ? details.note : undefined)

export const detailsOf = (details?: Details): Details => ({
  note: noteOf(details),
  category: details?.category,
})
export const sameDetails = (a?: Details, b?: Details) =>
  noteOf(a) === noteOf(b) && a?.category === b?.category
export const sameOpinion = (a?: Opinion, b?: Opinion) => a?.rating === b?.rating && sameDetails(a, b)
