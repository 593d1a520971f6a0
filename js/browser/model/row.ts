import type { Remotes } from '../remote'
import type { Exchange, RatingDetail, ListedRating } from '../wire'
import type { Answer } from './answer'
import { Query } from './query'
import { Store } from './store'

export interface RowState {
  readonly record: ListedRating
  /** Absent until the log has been read. */
  readonly exchange?: Exchange | undefined
  readonly expanded?: boolean
}

/** One rating on the page. It keeps what it has loaded, so that it is as tall when the user comes back. */
export class Row extends Store<RowState> {
  /** Unlike the record's id, it survives removal and Undo. */
  readonly key: string
  readonly answer: Answer
  /** Has no value if the rating went while it was asked for. */
  readonly details = new Query<RatingDetail | undefined>()
  /** The folds of the turn that the user has opened or closed. */
  readonly folds = new Map<string, boolean>()
  readonly #remote: Remotes['localFeedback']

  constructor(key: string, record: ListedRating, answer: Answer, remote: Remotes['localFeedback']) {
    super({ record })
    this.key = key
    this.answer = answer
    this.#remote = remote
  }

  get record(): ListedRating {
    return this.getSnapshot().record
  }

  observe(record: ListedRating | undefined, askedAt: number): void {
    this.answer.observe(record, askedAt)
    if (!record) return
    this.update({ record })
    const { value } = this.details.getSnapshot()
    if (this.getSnapshot().expanded && value?.version !== record.version) this.expand(true)
  }

  describe(exchange: Exchange | undefined): void {
    this.update({ exchange })
  }

  expand(expanded: boolean): void {
    this.update({ expanded })
    if (!expanded) return
    void this.details.load(async (signal) => {
      const reply = await this.#remote.show({ id: this.record.id, changed: true }, signal)
      return reply.ok ? reply.value : undefined
    })
  }
}
