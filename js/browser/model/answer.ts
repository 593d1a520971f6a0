/** One answer's rating as the user sees and edits it, in the conversation or on the page. */
import type { Category, DeleteResult, Item, PutResult, Rating, RemoveResult } from '../../api/types'
import type { Queue } from './queue'
import { Store } from './store'

export interface Details {
  readonly note?: string | undefined
  readonly category?: Category | undefined
}

export interface Opinion extends Details {
  readonly rating: Rating
}

type Refusal = Extract<PutResult | DeleteResult | RemoveResult, { ok: false }>['error']

/** Why the last change was not stored. */
export type Problem = Refusal | { readonly code: 'fault'; readonly error: unknown }

export interface Writer {
  put(opinion: Opinion, ifVersion: string | null): Promise<PutResult>
  delete(ifVersion: string): Promise<DeleteResult | RemoveResult>
  /** Called after each change that was stored. */
  committed(): void
}

export interface AnswerState {
  /** What is stored, with the changes still on their way applied. */
  readonly opinion?: Opinion | undefined
  /** What `undo` would bring back. */
  readonly removed?: Opinion | undefined
  /** What was typed. Its rating is used only if the stored one has gone. */
  readonly draft?: Opinion | undefined
  readonly editing?: boolean
  readonly saving?: boolean
  readonly problem?: Problem | undefined
}

/** Applied when its turn comes, so that it builds on the changes before it. */
type Edit = (current: Opinion | undefined) => Opinion | undefined

const noteOf = (details?: Details) => (details?.note?.trim() ? details.note : undefined)
const detailsOf = (details?: Details): Details => ({ note: noteOf(details), category: details?.category })
const sameDetails = (a?: Details, b?: Details) => noteOf(a) === noteOf(b) && a?.category === b?.category
const sameOpinion = (a?: Opinion, b?: Opinion) => a?.rating === b?.rating && sameDetails(a, b)

export class Answer extends Store<AnswerState> {
  readonly #queue: Queue
  readonly #writer: Writer
  #stored: Item | undefined
  #pending: Edit[] = []

  constructor(queue: Queue, writer: Writer) {
    super({})
    this.#queue = queue
    this.#writer = writer
  }

  /** Whether there is something here that the user would lose if the answer were no longer shown. */
  get inUse(): boolean {
    const { draft, removed, problem } = this.getSnapshot()
    return this.#pending.length > 0 || Boolean(draft ?? removed ?? problem)
  }

  /** Takes in what the host has stored. Call it from the queue, when no write is under way. */
  observe(item: Item | undefined): void {
    const before = this.#stored
    if (item?.version === before?.version) return
    this.#stored = item

    const { draft, editing = false } = this.getSnapshot()
    if (!draft) {
      this.#publish({ problem: undefined })
    } else if (sameDetails(draft, before) || sameDetails(draft, item)) {
      // Nothing typed is at stake, so the editor follows.
      this.#publish({ draft: editing ? item : undefined, editing: editing && !!item, problem: undefined })
    } else if (item && sameDetails(item, before)) {
      this.#publish({})
    } else {
      this.#fail({ code: 'version-conflict', current: item ?? null })
    }
  }

  /** A click on a thumb: rates, flips or removes, according to what the user sees. */
  toggle(rating: Rating): Promise<void> {
    if (this.getSnapshot().opinion?.rating === rating) {
      this.close()
      return this.#change(() => undefined)
    }
    // While undo is on offer the details come back too, so that a double click loses no note.
    return this.#change((current) => ({ ...detailsOf(current ?? this.getSnapshot().removed), rating }))
  }

  undo(): Promise<void> {
    const { removed } = this.getSnapshot()
    return this.#change((current) => current ?? removed)
  }

  /** Withdraws the offer to undo and any complaint that is not about a draft. */
  dismiss(): void {
    const { draft, problem } = this.getSnapshot()
    this.update({ removed: undefined, problem: draft && problem })
  }

  open(): void {
    const { draft, opinion, problem } = this.getSnapshot()
    this.update({ draft: draft ?? opinion, editing: true, problem: draft && problem })
  }

  type(details: Details): void {
    const { draft } = this.getSnapshot()
    if (draft) this.update({ draft: { ...draft, ...details } })
  }

  /** Closes the editor, and keeps whatever was typed for when it opens again. */
  close(): void {
    if (sameDetails(this.getSnapshot().draft, this.#stored)) this.discard()
    else this.update({ editing: false })
  }

  discard(): void {
    this.update({ draft: undefined, editing: false, problem: undefined })
  }

  async save(): Promise<void> {
    const { draft, saving } = this.getSnapshot()
    if (!draft || saving) return
    this.update({ saving: true })
    await this.#change((current) => ({ ...detailsOf(draft), rating: (current ?? draft).rating }))
    this.update({ saving: false })
    if (this.#stored && sameDetails(draft, this.#stored)) this.discard()
  }

  #change(edit: Edit): Promise<void> {
    this.#pending.push(edit)
    this.#publish({ problem: undefined })
    return this.#queue.add(async () => {
      if (!this.#pending.includes(edit)) return
      const before = this.#stored
      const problem = await this.#write(edit(before)).catch((error): Problem => ({ code: 'fault', error }))
      if (problem) return this.#fail(problem)

      this.#pending.shift()
      this.#publish({ removed: before ?? this.getSnapshot().removed })
      this.#writer.committed()
    })
  }

  async #write(wanted: Opinion | undefined): Promise<Problem | undefined> {
    const version = this.#stored?.version
    const reply = wanted
      ? await this.#writer.put({ ...detailsOf(wanted), rating: wanted.rating }, version ?? null)
      : version && (await this.#writer.delete(version))
    if (!reply) return undefined

    if (reply.ok) {
      this.#stored = 'version' in reply.value ? reply.value : undefined
    } else if (reply.error.code === 'rating-not-found') {
      this.#stored = undefined
    } else if (reply.error.code === 'version-conflict') {
      const current = reply.error.current ?? undefined
      if (sameOpinion(current, wanted)) {
        this.#stored = current
      } else {
        this.observe(current)
        return reply.error
      }
    } else {
      return reply.error
    }
    return undefined
  }

  /** The changes behind a failed one were made on a false picture, so they are dropped. */
  #fail(problem: Problem) {
    this.#pending = []
    this.#publish({ problem })
  }

  #publish(changes: AnswerState) {
    const opinion = this.#pending.reduce<Opinion | undefined>((current, edit) => edit(current), this.#stored)
    this.update({ ...changes, opinion, ...(this.#stored && { removed: undefined }) })
  }
}
