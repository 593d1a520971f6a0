import type { Remotes } from '../remote'
import type { Filter, Group } from '../wire'
import type { Answers } from './answers'
import { Exporter, type ExportSource } from './exporter'
import { Listing } from './listing'
import { Query } from './query'
import { Store } from './store'
import { readTimeline, type Timeline } from './timeline'

const TYPING_PAUSE_MS = 200

export interface ReviewState {
  /** What the filters' fields hold. */
  readonly chosen: Filter
  readonly moreFilters?: boolean
}

export interface Overview {
  readonly total: number
  readonly models: readonly Group[]
  /** A conversation's tab has none. */
  readonly timeline: Timeline | undefined
}

type Choosable = 'model' | 'provider' | 'workspace'

/** The Ratings page, or one conversation's tab, as the user left it. */
export class Review extends Store<ReviewState> {
  /** Given for a conversation's tab, where the session is not a choice. */
  readonly sessionId: string | undefined
  readonly listing: Listing
  readonly exporter: Exporter
  readonly overview = new Query<Overview>()
  /** Every value that some rating has, whatever else is chosen. */
  readonly choices = new Query<Partial<Record<Choosable, readonly string[]>>>()
  scrollTop = 0
  readonly #remote: Remotes['localFeedback']
  #pause: ReturnType<typeof setTimeout> | undefined

  constructor(sessionId: string | undefined, remotes: Remotes, answers: Answers, exports: ExportSource) {
    super({ chosen: {} })
    this.sessionId = sessionId
    this.#remote = remotes.localFeedback
    this.listing = new Listing(this.filter, remotes, answers, (filter) => this.#summarise(filter))
    this.exporter = new Exporter(exports)
  }

  get filter(): Filter {
    const { chosen } = this.getSnapshot()
    const { timeZone } = new Intl.DateTimeFormat().resolvedOptions()
    return { ...chosen, session: this.sessionId ?? chosen.session, timeZone }
  }

  /** `when` keeps a field that is being typed in from asking at each key, or in mid-composition. */
  choose(name: keyof Filter, value: string | boolean, when: 'now' | 'on-pause' | 'not-yet' = 'now'): void {
    this.update({ chosen: { ...this.getSnapshot().chosen, [name]: value || undefined } })
    clearTimeout(this.#pause)
    if (when === 'now') this.#ask()
    if (when === 'on-pause') this.#pause = setTimeout(() => this.#ask(), TYPING_PAUSE_MS)
  }

  clearFilters(): void {
    this.update({ chosen: {} })
    this.#ask()
  }

  showMoreFilters(moreFilters: boolean): void {
    this.update({ moreFilters })
    if (moreFilters) this.#readChoices()
  }

  #ask() {
    this.exporter.forgetOutcome()
    this.listing.search(this.filter)
  }

  #summarise(filter: Filter | undefined) {
    if (!filter) return this.overview.clear()
    this.#readChoices()
    void this.overview.load(async (signal) => {
      const [{ groups: models }, timeline] = await Promise.all([
        // Among only good or only bad ratings a share says nothing, so the models are counted over both.
        this.#remote.stats({ by: 'model', filter: { ...filter, rating: undefined } }, signal),
        this.sessionId ? undefined : readTimeline(this.#remote, filter, signal),
      ])
      const total = models.reduce((sum, group) => sum + group[filter.rating ?? 'total'], 0)
      return { total, models, timeline }
    })
  }

  #readChoices() {
    const names: Choosable[] = this.getSnapshot().moreFilters ? ['model', 'provider', 'workspace'] : ['model']
    void this.choices.load(async (signal) => {
      const read = async (by: Choosable) => {
        const { groups } = await this.#remote.stats({ by, filter: { session: this.sessionId } }, signal)
        return [by, groups.flatMap(({ key }) => key ?? [])]
      }
      return Object.fromEntries(await Promise.all(names.map(read)))
    })
  }
}

export const isFiltered = (filter: Filter) => Object.values(filter).some(Boolean)
export const datesAreReversed = ({ since, until }: Filter) => Boolean(since && until && since > until)
