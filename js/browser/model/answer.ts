import type { Remotes } from '../remote'
import type { RateResult, Rating, RatingRecord, WholeRating } from '../wire'
import { tick } from './clock'
import { keepDraft, loadDraft, type Draft } from './drafts'
import { failureOf, type Failure } from './failure'
import { detailsOf, sameAsTyped, sameDetails, sameOpinion, type Details, type Opinion } from './opinion'
import { Queue } from './queue'
import { Store } from './store'

export interface Target {
  readonly sessionId: string
  readonly messageId: string
}

type Refusal = Extract<RateResult, { ok: false }>['error']

/** Why the last change was not stored. */
export type Problem = Refusal | { readonly code: 'failed'; readonly failure: Failure }

export interface AnswerState {
  /** What is stored or, while `pending`, what is about to be. */
  readonly opinion?: Opinion | undefined
  /** The last change that the host has yet to confirm. */
  readonly pending?: Change['kind'] | undefined
  readonly draft?: Draft | undefined
  /** The draft is on its way, and cannot be changed or called back. */
  readonly saving?: boolean
  /** What saving the draft would replace: a rating changed since the typing began, or `null` for none. */
  readonly conflict?: RatingRecord | null | undefined
  /** The thumb that Undo would bring back. */
  readonly removed?: Rating | undefined
  readonly problem?: Problem | undefined
}

interface Change {
  readonly kind: 'rate' | 'save' | 'remove'
  readonly wanted: Opinion | undefined
  /** Whether the change can be made to `current` without overwriting what the user has not seen. */
  fits(current: Opinion | undefined): boolean
  write(): Promise<Refusal | undefined>
}

/** One answer's rating as the user sees and edits it. The conversation and the page share it. */
export class Answer extends Store<AnswerState> {
  /** When the user last changed it here. */
  changedAt = 0
  readonly #key: string
  readonly #target: Target
  readonly #remote: Remotes['localFeedback']
  readonly #announce: () => void
  readonly #queue = new Queue()
  #stored: RatingRecord | undefined
  /** When the host was asked for `#stored`; 0 until it has been. */
  #knownAt = 0
  #changes: Change[] = []
  #draft: Draft | undefined
  /** What a removal took. The host has erased it, so this is the only copy. */
  #removed: { readonly whole: WholeRating; readonly draft: Draft | undefined } | undefined
  #problem: Problem | undefined

  /** `announce` has every view read again. It follows failures too: a lost reply may hide a change. */
  constructor(key: string, target: Target, remotes: Remotes, announce: () => void) {
    super({})
    this.#key = key
    this.#target = target
    this.#remote = remotes.localFeedback
    this.#announce = announce
    this.#draft = loadDraft(key)
    this.#publish()
  }

  /** Whether there is something here that the user would lose if the answer were no longer shown. */
  get inUse(): boolean {
    const { draft, removed, pending } = this.getSnapshot()
    return Boolean(draft ?? removed ?? pending)
  }

  /** Takes in the outcome of a read, unless a write or a later read has overtaken it. */
  observe(item: RatingRecord | undefined, askedAt: number): void {
    if (this.#changes.length > 0 || askedAt < this.#knownAt) return
    this.#adopt(item, askedAt)
    this.#publish()
  }

  /** Asks the host what is stored now. */
  async read(): Promise<void> {
    const askedAt = tick()
    this.observe(await this.#fetch(this.#stored?.version), askedAt)
  }

  /** A click on a thumb, by what the user sees: it rates, flips, removes, or undoes that thumb's removal. */
  toggle(rating: Rating): Promise<boolean> {
    const { opinion: seen, removed, draft } = this.getSnapshot()
    if (seen?.rating === rating) {
      const fits = (current?: Opinion) => !current || sameOpinion(current, seen)
      return this.#change({ kind: 'remove', wanted: undefined, fits, write: () => this.#remove(draft) })
    }
    const undoes = removed === rating
    return this.#change({
      kind: 'rate',
      wanted: { ...detailsOf(undoes ? this.#removed?.whole : seen), rating },
      // A click that beat the first read keeps whatever note turns out to be there.
      fits: (current) => (seen ? alike(current, seen) : !(current && undoes)),
      write: () =>
        this.#removed?.whole.rating === rating && !this.#stored
          ? this.#undelete(this.#removed.whole)
          : this.#put({ ...detailsOf(this.#stored), rating }),
    })
  }

  type(details: Details): void {
    const { draft, opinion, saving } = this.getSnapshot()
    if (saving) return
    const before = draft ?? { ...detailsOf(opinion), rating: opinion?.rating, base: detailsOf(opinion) }
    const after = { ...before, ...details }
    const unchanged = sameAsTyped(after, this.#stored) && (this.#stored || !after.rating)
    this.#keep(unchanged ? undefined : after)
    this.#publish()
  }

  discard(): void {
    if (this.getSnapshot().saving) return
    this.#keep(undefined)
    this.#problem = undefined
    this.#publish()
  }

  /** Stores the draft, with `thumb` if one is given. A draft that has no rating yet has to wait for one. */
  async save(thumb?: Rating): Promise<boolean> {
    const { draft, opinion: seen, saving } = this.getSnapshot()
    const rating = thumb ?? seen?.rating ?? draft?.rating
    if (!draft || !rating || saving) return !saving
    const applied = (current?: Opinion) => ({
      ...detailsOf(draft),
      rating: thumb ?? current?.rating ?? rating,
    })
    return this.#change({
      kind: 'save',
      wanted: applied(seen),
      fits: (current) => alike(current, seen) || alike(current, draft.base),
      write: () => this.#put(applied(this.#stored)),
    })
  }

  /** The answer's own text, which a correction starts from. Empty if its log does not have it. */
  text(): Promise<string> {
    // Behind the changes, since the first of them may be what gives the rating its id.
    return this.#queue.add(async () => {
      const ids = this.#stored ? [this.#stored.id] : []
      const [found] = (await this.#remote.exchanges({ ids })).exchanges
      return found?.exchange.available ? found.exchange.answer : ''
    })
  }

  /** Shows a change at once, and makes it after those before it. */
  #change(change: Change): Promise<boolean> {
    this.changedAt = tick()
    this.#changes.push(change)
    this.#problem = undefined
    this.#publish()
    return this.#queue.add(async () => {
      if (!this.#changes.includes(change)) return false
      const problem = await this.#write(change).catch((error): Problem => ({
        code: 'failed',
        failure: failureOf(error),
      }))
      // The changes behind a failed one were made on a false picture, so they are dropped.
      this.#changes = problem ? [] : this.#changes.slice(1)
      this.#problem = problem
      if (!problem && change.kind === 'save') this.#keep(undefined)
      this.#publish()
      this.#announce()
      return !problem
    })
  }

  async #write({ wanted, fits, write }: Change): Promise<Problem | undefined> {
    while (fits(this.#stored)) {
      const refusal = await write()
      if (refusal?.code !== 'version-conflict') return refusal
      // The refusal has only the fields that the stock plugin knows.
      this.#adopt(refusal.current ? await this.#fetch(refusal.current.version) : undefined)
      if (sameOpinion(this.#stored, wanted)) return undefined
    }
    return { code: 'version-conflict', current: this.#stored ?? null }
  }

  async #fetch(version: string | undefined) {
    const reply = await this.#remote.record({ ...this.#target, version })
    return reply.ok ? reply.value : undefined
  }

  async #put({ rating, note, category, correction }: Opinion) {
    const details = { note: note ?? null, category: category ?? null, correction: correction ?? null }
    const ifVersion = this.#stored?.version ?? null
    const reply = await this.#remote.rate({ ...this.#target, rating, ...details, ifVersion })
    return reply.ok ? this.#adopt(reply.value) : reply.error
  }

  /** The rating is fetched first, so that Undo needs neither its log nor the reply to the delete. */
  async #remove(draft: Draft | undefined): Promise<Refusal | undefined> {
    const version = this.#stored?.version
    const whole = await this.#fetch(version)
    if (whole) {
      if (whole.version !== version) return { code: 'version-conflict', current: whole }
      this.#removed = { whole, draft }
      const reply = await this.#remote.delete({ id: whole.id, ifVersion: version })
      if (!reply.ok && reply.error.code === 'version-conflict') return reply.error
    }
    return this.#adopt(undefined)
  }

  async #undelete(rating: WholeRating) {
    const reply = await this.#remote.undelete({ rating })
    if (reply.ok) return this.#adopt(reply.value)
    // A database that was replaced since the removal can still take the thumb and the note.
    return 'current' in reply.error ? reply.error : this.#put({ ...detailsOf(rating), rating: rating.rating })
  }

  /** Everything learnt from the host passes here, so a change has the same effect however it is learnt of. */
  #adopt(item: RatingRecord | undefined, knownAt = tick()): undefined {
    const removed = this.#removed
    if (item?.version !== this.#stored?.version) {
      this.#problem = undefined
      if (!item) {
        if (this.#draft === removed?.draft) this.#keep(undefined)
      } else if (item.version === removed?.whole.version) {
        this.#keep(this.#draft ?? removed.draft)
      } else if (sameDetails(this.#draft, item)) {
        this.#keep(undefined)
      }
    }
    if (item) this.#removed = undefined
    this.#stored = item
    this.#knownAt = knownAt
  }

  #keep(draft: Draft | undefined) {
    if (draft !== this.#draft) keepDraft(this.#key, draft)
    this.#draft = draft
  }

  #publish() {
    const [stored, draft, last] = [this.#stored, this.#draft, this.#changes.at(-1)]
    const saving = this.#changes.some(({ kind }) => kind === 'save')
    const outdated =
      draft && this.#knownAt > 0 && (stored ? !sameDetails(stored, draft.base) : draft.rating && !last)
    this.set({
      opinion: last ? last.wanted : stored,
      pending: last?.kind,
      draft,
      saving,
      conflict: outdated ? (stored ?? null) : undefined,
      removed: stored || last ? undefined : this.#removed?.whole.rating,
      problem: this.#problem,
    })
  }
}

/** Both absent, or both there with the same note and category. */
const alike = (a?: Details, b?: Details) => !a === !b && sameDetails(a, b)
