import { once } from '../model/once'
import { Query } from '../model/query'
import { Store } from '../model/store'
import type { Remotes } from '../remote'
import type { Rule, RuleFile, RuleList } from '../wire'
import { problemOf, Proposal, type RuleProblem } from './proposal'

export interface Wording {
  readonly text: string
  /** Each of these two is empty for none. */
  readonly tag: string
  readonly workspace: string
  readonly file: RuleFile
}

export interface RulesState {
  readonly workspaces: readonly string[]
  /** Whose rules are listed. Absent if the host has none. */
  readonly workspace?: string | undefined
  readonly list?: RuleList
  readonly problem?: RuleProblem
}

/** The rules of the workspace that the page shows, and the rules being written anywhere. */
export class Rules extends Store<RulesState> {
  /** Every tag in a note, the commonest first. */
  readonly tags = new Query<readonly string[]>()
  readonly #remote: Remotes['localFeedback']
  readonly #drafts = new Map<string, Proposal<Wording>>()
  #reads = 0

  constructor({ localFeedback }: Remotes) {
    super({ workspaces: [] })
    this.#remote = localFeedback
  }

  readTags(): Promise<void> {
    return this.tags.load(async (signal) => {
      const { groups } = await this.#remote.stats({ by: 'tag' }, signal)
      return groups.flatMap(({ key }) => key ?? [])
    })
  }

  async readWorkspaces(): Promise<readonly string[]> {
    return (await this.#remote.workspaces({})).paths
  }

  /** Lists the rules of `wanted`, or if the host has no such workspace, of its first. */
  async read(wanted = this.getSnapshot().workspace): Promise<void> {
    const read = ++this.#reads
    let { workspaces } = this.getSnapshot()
    let workspace = wanted
    let outcome: Pick<RulesState, 'list' | 'problem'>
    try {
      workspaces = await this.readWorkspaces()
      workspace = workspaces.find((path) => path === wanted) ?? workspaces[0]
      const reply = await this.#remote.listRules({ workspace })
      outcome = reply.ok ? { list: reply.value } : { problem: reply.error }
    } catch (error) {
      outcome = { problem: problemOf(error) }
    }
    if (read === this.#reads) this.set({ workspaces, workspace, ...outcome })
  }

  /** One for each place where a rule can be begun, so that closing the form loses nothing. */
  draft(place: string): Proposal<Wording> {
    const blank: Wording = { text: '', tag: '', workspace: '', file: 'local' }
    return once(
      this.#drafts,
      place,
      () =>
        new Proposal(blank, (wording, shown) =>
          this.#remote.addRule({
            ...wording,
            tag: wording.tag || undefined,
            workspace: wording.workspace || undefined,
            addedAt: shown?.changes[0]?.rules[0]?.addedAt,
            ifVersion: shown?.version,
            dryRun: !shown,
          }),
        ),
    )
  }

  /** A number means that rule only for as long as the files are those that were listed. */
  removal({ number }: Rule): Proposal<object> {
    const { workspace, list } = this.getSnapshot()
    const request = { workspace, number, ifVersion: list?.version }
    return new Proposal({}, (_, shown) => this.#remote.removeRule({ ...request, dryRun: !shown }))
  }

  async workspaceOf(answer: { sessionId: string; messageId: string }): Promise<string | undefined> {
    const reply = await this.#remote.record(answer)
    return reply.ok ? reply.value.workspace : undefined
  }
}
