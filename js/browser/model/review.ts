import type { Remotes } from '../remote'
import type { Comparison, Filter, Group, Stats } from '../wire'
import type { Answers } from './answers'
import { Exporter, type ExportSource } from './exporter'
import { Listing } from './listing'
import { Query } from './query'
import { Store } from './store'
import { readTimeline, type Timeline } from './timeline'
import { UnratedQueue } from './unrated'

const TYPING_PAUSE_MS = 200

export interface ReviewState {
  /** What the filters' fields hold. */
  readonly chosen: Filter
  readonly moreFilters?: boolean
  readonly sharesBy: Shares['by']
  /** While there is one, it takes the place of the list. */
  readonly queue?: UnratedQueue | undefined
}

/** The share of good answers of each model or rater, or of the turns that used each tool. */
export interface Shares extends Stats {
  readonly by: 'model' | 'tool' | 'rater'
}

export interface Overview {
  readonly total: number
  readonly shares: Shares
  /** A conversation's tab has neither of these. */
  readonly timeline: Timeline | undefined
  readonly tags: readonly Group[] | undefined
}

type Choosable = 'model' | 'tag' | 'tool' | 'provider' | 'workspace' | 'rater'

/** The Ratings page, or one conversation's tab, as the user left it. */
export class Review extends Store<ReviewState> {
  /** Given for a conversation's tab, where the session is not a choice. */
  readonly sessionId: string | undefined
  readonly listing: Listing
  readonly exporter: Exporter
  readonly overview = new Query<Overview>()
  readonly comparison = new Query<Comparison>()
  /** Every value that some rating has, whatever else is chosen. */
  readonly choices = new Query<Partial<Record<Choosable, readonly string[]>>>()
  scrollTop = 0
  readonly #remote: Remotes['localFeedback']
  readonly #answers: Answers
  #pause: ReturnType<typeof setTimeout> | undefined

  constructor(sessionId: string | undefined, remotes: Remotes, answers: Answers, exports: ExportSource) {
    super({ chosen: {}, sharesBy: 'model' })
    this.sessionId = sessionId
    this.#remote = remotes.localFeedback
    this.#answers = answers
    this.listing = new Listing(this.filter, remotes, answers, (filter) => this.#summarise(filter))
    this.exporter = new Exporter(exports, this.#remote)
  }

  get filter(): Filter {
    const { chosen } = this.getSnapshot()
    const { timeZone } = new Intl.DateTimeFormat().resolvedOptions()
    return { ...chosen, session: this.sessionId ?? chosen.session, timeZone }
  }

  /** `when` keeps a field that is being typed in from asking at each key, or in mid-composition. */
  choose(
    name: keyof Filter,
    value: string | boolean | undefined,
    when: 'now' | 'on-pause' | 'not-yet' = 'now',
  ): void {
    // The user is the rater with no name.
    const kept = name === 'rater' ? value : value || undefined
    this.update({ chosen: { ...this.getSnapshot().chosen, [name]: kept } })
    clearTimeout(this.#pause)
    if (when === 'now') this.ask()
    if (when === 'on-pause') this.#pause = setTimeout(() => this.ask(), TYPING_PAUSE_MS)
  }

  clearFilters(): void {
    this.update({ chosen: {} })
    this.ask()
  }

  showSharesBy(sharesBy: Shares['by']): void {
    this.update({ sharesBy })
    this.listing.refresh()
  }

  showQueue(shown: boolean): void {
    this.getSnapshot().queue?.batch.clear()
    this.update({ queue: shown ? new UnratedQueue(this.filter, this.#remote, this.#answers) : undefined })
  }

  showMoreFilters(moreFilters: boolean): void {
    this.update({ moreFilters })
    if (moreFilters) this.#readChoices()
  }

  ask(): void {
    this.overview.stop()
    this.comparison.stop()
    this.exporter.forgetOutcome()
    this.listing.search(this.filter)
  }

  #summarise(filter: Filter | undefined) {
    this.#compare(filter)
    if (!filter) return this.overview.clear()
    this.#readChoices()
    const by = this.getSnapshot().sharesBy
    void this.overview.load(async (signal) => {
      const [stats, timeline, tags] = await Promise.all([
        // Among only good or only bad ratings a share says nothing, so it is taken over both.
        this.#remote.stats({ by, filter: { ...filter, rating: undefined } }, signal),
        this.sessionId ? undefined : readTimeline(this.#remote, filter, signal),
        this.sessionId ? undefined : this.#remote.stats({ by: 'tag', filter }, signal),
      ])
      const total = filter.rating ? stats[filter.rating] : stats.positive + stats.negative
      return { total, shares: { ...stats, by }, timeline, tags: tags?.groups }
    })
  }

  /** Apart from the overview, which need not wait while the prompts of new ratings are read. */
  #compare(filter: Filter | undefined) {
    if (!filter || this.sessionId) return this.comparison.clear()
    // A win takes a good answer and a bad one.
    const request = { filter: { ...filter, rating: undefined } }
    void this.comparison.load((signal) => this.#remote.compare(request, signal))
  }

  #readChoices() {
    const names: Choosable[] = this.getSnapshot().moreFilters
      ? ['model', 'tag', 'tool', 'provider', 'workspace', 'rater']
      : ['model']
    void this.choices.load(async (signal) => {
      const read = async (by: Choosable) => {
        const { groups } = await this.#remote.stats({ by, filter: { session: this.sessionId } }, signal)
        return [by, groups.flatMap(({ key }) => key ?? [])]
      }
      return Object.fromEntries(await Promise.all(names.map(read)))
    })
  }
}

export const isFiltered = (filter: Filter) => Object.values(filter).some((value) => value !== undefined)
export const datesAreReversed = ({ since, until }: Filter) => Boolean(since && until && since > until)
