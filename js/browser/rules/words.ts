/** Matches what is typed against the tags that the host has found. It alone decides what a tag is. */

const WORD = /[#＃]([\p{XID_Continue}-]*)/gu

const folded = (word: string) => word.normalize('NFKC').toLowerCase()

export function firstTagIn(note: string, tags: readonly string[]): string | undefined {
  return [...note.matchAll(WORD)].map(([, word = '']) => folded(word)).find((word) => tags.includes(word))
}

export interface Begun {
  /** Of the word after the `#`. */
  readonly start: number
  readonly end: number
  readonly prefix: string
}

/** The `#word` that the caret is in, unless it is glued to a word or a path, as in `C#`. */
export function begunAt(note: string, caret: number): Begun | undefined {
  const match = [...note.matchAll(WORD)].findLast(({ index }) => index < caret)
  if (!match || /[\w/&]/.test(note.charAt(match.index - 1))) return undefined
  const [start, end] = [match.index + 1, match.index + match[0].length]
  // Chinese has no spaces, so what follows the caret may be the rest of the sentence.
  return caret <= end ? { start, end: caret, prefix: folded(note.slice(start, caret)) } : undefined
}
