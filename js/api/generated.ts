// Written by `node scripts/build.mjs --declarations` from the Rust types. Do not edit.

/** What a call does, in the order that a summary tells it. */
export type ActionKind = 'read' | 'search' | 'edit' | 'run' | 'other'
/** Writes a rule, which dsh then sends to the model with every request. */
export type AddRuleRequest = {
  /** One instruction, of at most 4,096 bytes. Line breaks become spaces. */
  readonly text: string
  /** The complaint that it answers. */
  readonly tag?: Tag | undefined
  /** By default `local`. */
  readonly file?: RuleFile | undefined
  /** As for `listRules`. */
  readonly workspace?: string | undefined
  /** By default now. With a dry run's, exactly what that showed is written. */
  readonly addedAt?: number | undefined
  /** Gives the change without making it. */
  readonly dryRun?: boolean | undefined
  /** A dry run's `version`. The call is refused if the file has changed since. */
  readonly ifVersion?: string | undefined
}
/** Of the answers that a rater and the owner have both rated, on how many they agree. */
export type Agreement = {
  readonly agreed: number
  readonly compared: number
}
/** An answer in a session. */
export type Alternative = {
  readonly sessionId: string
  readonly messageId: string
}
/** One answer for each other turn that began from the same prompt. */
export type Alternatives = {
  /** Newest first, and at most 20. Of a fork's copies one is given, and a rated one if there is any. */
  readonly answers: ReadonlyArray<Alternative>
}
/** Asks for the other answers to the prompt of this one, which need not be rated. */
export type AlternativesRequest = {
  readonly sessionId: string
  readonly messageId: string
  /** Up to 20 sessions in which unrated answers count too, as they do in the session's parent. */
  readonly sessions?: ReadonlyArray<string> | undefined
}
/** One model's attempt at a request. */
export type Attempt = {
  readonly answeredAt?: number
  readonly exchange: TurnText
  /** By the whole turn, also after this answer. What a command changed is not in the log. */
  readonly changedFiles: ReadonlyArray<string>
  readonly ranCommands: boolean
  readonly replay: Replay
  /** `provider`, `model` and `turn` are absent on an imported rating until its log has been read. */
  readonly provider?: string
  readonly model?: string
  readonly turn?: number
}
/** Asks for an answer's turn. */
export type AttemptRequest = {
  readonly sessionId: string
  readonly messageId: string
}
export type BackupReport = {
  readonly file: string
  readonly ratings: number
}
/** What a rating is about. Either rating may have any category. */
export type Category =
  | 'task-result'
  | 'instruction-following'
  | 'product-interaction'
  | 'service-stability'
  | 'resource-cost'
  | 'security-privacy-permission'
  | 'other'
/** One commit by this service. It is also the payload of the host event `local-feedback/changed`. */
export type Change =
  | {
      readonly kind: 'put'
      readonly sessionId: string
      readonly item: PlainItem
    }
  | {
      readonly kind: 'delete'
      readonly sessionId: string
      readonly messageId: string
    }
  | {
      readonly kind: 'rater'
      readonly sessionId: string
      readonly messageId: string
      readonly rater: string
    }
  | {
      readonly kind: 'import'
      readonly changed: number
    }
/** Without the `added` ones these make up the answer, and without the `removed` ones the correction. */
export type ChangedWords = {
  readonly change: WordChange
  readonly text: string
}
/** Ratings changed, in this process or another. */
export type Changes = {
  /** The sessions concerned, or `null` when they are too many to name. */
  readonly sessionIds: ReadonlyArray<string> | null
}
/** What `check` or `prune` found. */
export type CheckReport = {
  /** `check` only: what is wrong with the database itself. */
  readonly damage?: ReadonlyArray<string>
  /** `prune` only. */
  readonly erased?: number
  /** `prune` only: why it would refuse to erase. */
  readonly doubt?: string
  /** How many were looked for. */
  readonly ratings: number
  /** Their session or message is gone. */
  readonly orphans: ReadonlyArray<Finding>
  /** A log that cannot be read says nothing about what is in it. */
  readonly unreadable: ReadonlyArray<Finding>
}
/** Asks how the models did against each other. `filter.model` keeps the pairs that involve that model. */
export type CompareRequest = {
  readonly filter?: Filter | undefined
}
/** Every pair of models that answered the same prompt. */
export type Comparison = {
  /** Those with the most prompts first. */
  readonly pairs: ReadonlyArray<ModelPair>
  /** Answers left out because their prompt could not be read. */
  readonly unread: number
  /** Ratings left out because `mentions` or `tool` could not search their log. */
  readonly unsearched: number
}
/** What one call changed in one file. */
export type Diff = {
  readonly path: string
  readonly added: number
  readonly removed: number
  /** Each starts with `+`, `-` or a space. A line `@@` parts two places in the file. */
  readonly lines: ReadonlyArray<string>
  /** How many lines were cut from the end. */
  readonly omitted: number
}
/** The start of a text that may be long. */
export type Excerpt = {
  readonly text: string
  /** How many characters were cut from its end. */
  readonly omitted: number
}
/** The rated turn, read from the session's log. */
export type Exchange =
  | {
      readonly available: true
      /** What began the turn and then its steers, with an empty line between two. */
      readonly question: string
      readonly answer: string
      /** The answer's place in the log as it is stored now. */
      readonly seq?: number
      readonly summary: Summary
      readonly figures: Figures
      /** Only `show` gives it. */
      readonly turn?: Turn
    }
  | {
      readonly available: false
      readonly reason: UnavailableReason
      readonly detail: string
    }
/** One entry for each id that names a rating. */
export type Exchanges = {
  readonly exchanges: ReadonlyArray<RatedExchange>
}
/** Asks for the turns of several ratings, in short. */
export type ExchangesRequest = {
  /** At most 1,000. */
  readonly ids: ReadonlyArray<number>
  /** Cuts longer texts, and ends them with `…`. */
  readonly maxChars?: number | undefined
}
/** A piece of the file. The last piece, and no other, has the `report`. */
export type ExportChunk = {
  /** May be empty. Written as UTF-8, the pieces in order are the file. */
  readonly text: string
  /** How many of the `total` matching ratings have been dealt with. */
  readonly done: number
  readonly total: number
  readonly report?: ExportReport
}
/** `jsonl` and `stock` hold ratings, `csv` also their turns, and `kto`, `sft` and `dpo` are for training. */
export type ExportFormat = 'jsonl' | 'csv' | 'stock' | 'kto' | 'sft' | 'dpo'
/** What became of the ratings that matched. */
export type ExportReport = {
  readonly ratings: number
  readonly rows: number
  /** The ratings that gave no row. */
  readonly skipped: ReadonlyArray<Skipped>
  /** The ratings that gave rows but lost some of their steps, if any did. */
  readonly partial?: ReadonlyArray<Skipped>
  /** For a dataset that has rows. */
  readonly tokens?: RowLengths
  /** How many different values were removed, by kind. Absent if none were looked for. */
  readonly redacted?: {
    [key in string]: number
  }
  /** In a dataset, answers that have no verdict because the other raters are evenly split. */
  readonly ties?: number
  /** Ratings that may have matched, had `mentions` or `tool` been able to search their log. */
  readonly unsearched?: number
}
/** Asks for a file. The options are for `kto`, `sft` and `dpo`, and those of redaction for `csv` too. */
export type ExportRequest = {
  readonly format: ExportFormat
  /** `all` by default. */
  readonly steps?: Steps | undefined
  /** Keeps only this many turns that a person or a goal began, and the workspace's instructions. */
  readonly turns?: number | undefined
  /** Drops whole earlier turns until a row fits, by an estimate that errs high. */
  readonly maxTokens?: number | undefined
  readonly split?: Split | undefined
  /** Includes the model's reasoning. */
  readonly reasoning?: boolean | undefined
  /** By default `string` for `sft`, and otherwise `object`. */
  readonly toolArguments?: ToolArguments | undefined
  /** Adds the ids that lead from a row back to its rating. */
  readonly metadata?: boolean | undefined
  /** Texts to remove beside the secrets. */
  readonly redact?: ReadonlyArray<string> | undefined
  /** Leaves secrets and the home folder in. */
  readonly noRedact?: boolean | undefined
  readonly filter?: Filter | undefined
}
/** A part of a rating that a revision can change. */
export type Field = 'rating' | 'category' | 'note' | 'correction'
/** What a turn cost. What the log does not say is absent. */
export type Figures = {
  /** How many times the model replied. */
  readonly steps: number
  /** Summed over the steps, cached tokens included. */
  readonly inputTokens?: number
  readonly outputTokens?: number
  readonly seconds?: number
}
export type FileRequest = {
  readonly file: string
}
/** Narrows a query. A rating must meet every condition given. */
export type Filter = {
  readonly rating?: Rating | undefined
  readonly category?: Category | undefined
  readonly model?: string | undefined
  readonly provider?: string | undefined
  /** The session's working directory, exactly. */
  readonly workspace?: string | undefined
  /** A session id. */
  readonly session?: string | undefined
  /** One rater's ratings; `''` is the owner's. Stats and datasets then take no verdict. */
  readonly rater?: string | undefined
  /** `true` keeps only the ratings of answers on which raters disagree. */
  readonly disputed?: boolean | undefined
  /** `true` keeps only ratings with a note. */
  readonly hasNote?: boolean | undefined
  /**
   * First rated on or after this date (`2027-01-31`, `today`, `yesterday`), local time or RFC 3339
   * instant, or this long ago (`24h`, `7d`, `2w`).
   */
  readonly since?: string | undefined
  /** First rated on or before it. A bare date includes the whole day. */
  readonly until?: string | undefined
  /** A `#word` of the note. */
  readonly tag?: Tag | undefined
  /** Literal text that the note contains, in any case. */
  readonly search?: string | undefined
  /** Literal text, in any case, in the note, the request, the answer or the arguments of a call. */
  readonly mentions?: string | undefined
  /** The exact name of a tool that the turn called. */
  readonly tool?: string | undefined
  /** The IANA zone in which days are counted. By default the system's. */
  readonly timeZone?: string | undefined
}
/**
 * Asks for the answer `messageId`, or else the last finished turn of `sessionId`, or else the turn that
 * finished last in a session of `workspace` which no agent started.
 */
export type FindTurnRequest = {
  readonly sessionId?: string | undefined
  readonly messageId?: string | undefined
  /** By default the process's working directory. */
  readonly workspace?: string | undefined
  /** Of the copies in forks, one that this rater has rated is chosen, and else the oldest session's. */
  readonly rater?: string | undefined
}
/** A rating whose answer cannot be found. */
export type Finding = {
  readonly id: number
  readonly sessionId: string
  readonly messageId: string
  readonly reason: UnavailableReason
  readonly detail: string
}
export type Frequency = {
  readonly complaints: number
  /** Rated turns, liked or not. */
  readonly rated: number
}
/** The answers that have one value of what is grouped by. */
export type Group = {
  /** A day is `2027-01-31`, and a week is its Monday. Absent for the ratings that have no such field. */
  readonly key?: string
  readonly total: number
  readonly positive: number
  readonly negative: number
  /** `positive / total`. */
  readonly share: number
  /** The 95% Wilson interval of `share`. */
  readonly low: number
  readonly high: number
  /** Absent if none of its turns could be read. */
  readonly median?: Medians
  /** By rater, for one who has rated answers that the owner has. */
  readonly agreement?: Agreement
}
export type Grouping =
  'model' | 'provider' | 'category' | 'workspace' | 'tool' | 'tag' | 'rater' | 'day' | 'week'
/** Which ratings to open. */
export type HomeOptions = {
  /** The dsh home. By default `DSH_HOME`, else `~/.dsh`. */
  readonly home?: string | undefined
  /** By default `local-feedback/feedback.sqlite3` in the home. */
  readonly database?: string | undefined
  /** The folder of session logs. By default `sessions` in the home. */
  readonly sessions?: string | undefined
  /** Who the history says made each change. By default the OS user. */
  readonly actor?: string | undefined
}
/** Something that could not be imported. The rest was. It never quotes a note. */
export type ImportProblem = {
  /** The file, session or row. */
  readonly source: string
  readonly reason: string
}
/** What an import or a restore did. */
export type ImportReport = {
  /** Sidecar ratings of an earlier session that had the same id. */
  readonly ignored: number
  readonly skipped: number
  /** The first of the skipped. */
  readonly problems: ReadonlyArray<ImportProblem>
  readonly added: number
  readonly updated: number
  readonly deleted: number
  readonly unchanged: number
  /** How many of the ratings were taken to be each other rater's. The rest are the owner's. */
  readonly raters?: Readonly<Record<string, number>>
}
/** Asks for a merge. */
export type ImportRequest = {
  /** A `jsonl` export or a stock sidecar. Without it, all that the stock plugin stored in the home. */
  readonly file?: string | undefined
  /** Whose ratings the file's own are; `''` is the owner of this database. By default the file decides. */
  readonly rater?: string | undefined
}
/** Asks for the rules that hold in a workspace. */
export type ListRulesRequest = {
  /**
   * By default the current folder. Through a host it must be one of the host's workspaces, and
   * without it only the home's file is used.
   */
  readonly workspace?: string | undefined
}
export type ListedRating = {
  /** Where it has the text that `mentions` asked for. */
  readonly match?: Match
  /** A number in this database, never given to another rating. */
  readonly id: number
  /** Whose rating it is. Absent for the owner of the database. */
  readonly rater?: string
  /** What the answer should have said. It is kept, but not used, while the rating is positive. */
  readonly correction?: string
  readonly sessionId: string
  readonly sessionCreatedAt: number
  /** The session's working directory, if it has one. */
  readonly workspace?: string
  readonly messageId: string
  /** Opaque, new on every change and never reused. Pass it as `ifVersion`. */
  readonly version: string
  /** Edits keep it. */
  readonly createdAt: number
  /** It never goes back, even if the clock does. */
  readonly updatedAt: number
  readonly rating: Rating
  /** As typed, never trimmed. */
  readonly note?: string
  readonly category?: Category
  /** `provider`, `model` and `turn` are absent on an imported rating until its log has been read. */
  readonly provider?: string
  readonly model?: string
  readonly turn?: number
}
/** A turn as its log has it, and the answer under which it can be rated. */
export type LoggedTurn = {
  readonly messageId: string
  /** When the turn ended, or else when the answer was given. */
  readonly finishedAt: number
  /** Whether another agent started its session. */
  readonly subagent: boolean
  readonly exchange: Exchange
  /** Where it has the text that `mentions` asked for. */
  readonly match?: Match
  readonly sessionId: string
  readonly sessionCreatedAt: number
  /** The session's working directory, if it has one. */
  readonly workspace?: string
  /** `provider`, `model` and `turn` are absent on an imported rating until its log has been read. */
  readonly provider?: string
  readonly model?: string
  readonly turn?: number
}
/** The first place at which a rating mentions the text. */
export type Match = {
  readonly place: MatchPlace
  /** Whose arguments matched. */
  readonly tool?: string
  /** A little of what comes before, with `…` if there is more. */
  readonly before: string
  /** What matched, in its own case. */
  readonly text: string
  /** A little of what comes after, with `…` if there is more. */
  readonly after: string
}
/** In the order that they are searched. */
export type MatchPlace = 'note' | 'request' | 'answer' | 'arguments'
/** What a turn of the group typically cost. Each figure is over the turns that have it. */
export type Medians = {
  readonly steps: number
  /** Input and output together. */
  readonly tokens?: number
  readonly inputTokens?: number
  readonly outputTokens?: number
  readonly seconds?: number
}
/** Two models, on the prompts for which both have a rated answer. Each prompt counts once. */
export type ModelPair = {
  /** The one that the filter names, or else the one that is ahead. */
  readonly model: string
  readonly other: string
  /** Prompts on which a greater share of `model`'s answers was liked. */
  readonly wins: number
  readonly losses: number
  readonly ties: number
  /** `wins / (wins + losses)`. Absent, with its interval, if all are ties. */
  readonly share?: number
  /** The 95% Wilson interval of `share`. */
  readonly low?: number
  readonly high?: number
  /**
   * Whether chance could explain the difference: fewer than six prompts were decided, or the interval
   * holds one half.
   */
  readonly tooFew: boolean
}
/** A page of ratings. Changes made between pages neither repeat nor skip a rating. */
export type Page = {
  readonly ratings: ReadonlyArray<ListedRating>
  /** Absent on the last page. */
  readonly next?: string
  /** How many ratings this page passed over because `mentions` or `tool` could not search their log. */
  readonly unsearched?: number
}
/** Asks for a page of ratings, newest first by `createdAt`. */
export type PageRequest = {
  readonly filter?: Filter | undefined
  /** 1 to 1,000; 50 by default. */
  readonly limit?: number | undefined
  /** `next` of the page before. */
  readonly cursor?: string | undefined
}
export type PlainDeleteRequest = {
  readonly sessionId: string
  readonly messageId: string
  /** The version last seen. It is not checked when the answer has no rating. */
  readonly ifVersion: string
}
/** What the user thinks of one answer now. Times are milliseconds since the Unix epoch. */
export type PlainItem = {
  readonly messageId: string
  /** Opaque, new on every change and never reused. Pass it as `ifVersion`. */
  readonly version: string
  /** Edits keep it. */
  readonly createdAt: number
  /** It never goes back, even if the clock does. */
  readonly updatedAt: number
  readonly rating: Rating
  /** As typed, never trimmed. */
  readonly note?: string
  readonly category?: Category
}
export type PlainListRequest = {
  readonly sessionId: string
}
export type PlainPutRequest = {
  readonly sessionId: string
  readonly messageId: string
  readonly rating: Rating
  readonly note?: string | undefined
  readonly category?: Category | undefined
  /** The version last seen, or `null` to demand that the answer has no rating. */
  readonly ifVersion: string | null
}
/** Asks for the ratings whose session or message is gone. */
export type PruneRequest = {
  /** Erases them. */
  readonly yes?: boolean | undefined
  /** `session` or `workspace` says which were deleted, even if the logs look misplaced. */
  readonly session?: string | undefined
  readonly workspace?: string | undefined
}
/** Creates or changes any rater's rating. A field that is left out stays as it was, and `null` clears it. */
export type RateRequest = {
  readonly sessionId: string
  readonly messageId: string
  /** By default the owner of the database. */
  readonly rater?: string | undefined
  /** A first rating needs it. */
  readonly rating?: Rating | undefined
  readonly note?: string | null | undefined
  readonly category?: Category | null | undefined
  /** What the answer should have said, in at most 1 MiB. */
  readonly correction?: string | null | undefined
  /** When given, the version last seen, or `null` to demand that this rater has no rating. */
  readonly ifVersion?: string | null | undefined
}
export type RatedExchange = {
  readonly id: number
  readonly exchange: Exchange
}
/** A thumb up or down. */
export type Rating = 'positive' | 'negative'
/** One rating in full. */
export type RatingDetail = {
  /** For each revision, what it changed, if that was asked for. */
  readonly changed?: ReadonlyArray<ReadonlyArray<Field>>
  readonly exchange: Exchange
  /** From the answer to its correction, if there are both. */
  readonly correctionDiff?: ReadonlyArray<ChangedWords>
  /** Oldest first, and the current one last. */
  readonly revisions: ReadonlyArray<Revision>
  /** A number in this database, never given to another rating. */
  readonly id: number
  /** Whose rating it is. Absent for the owner of the database. */
  readonly rater?: string
  /** What the answer should have said. It is kept, but not used, while the rating is positive. */
  readonly correction?: string
  readonly sessionId: string
  readonly sessionCreatedAt: number
  /** The session's working directory, if it has one. */
  readonly workspace?: string
  readonly messageId: string
  /** Opaque, new on every change and never reused. Pass it as `ifVersion`. */
  readonly version: string
  /** Edits keep it. */
  readonly createdAt: number
  /** It never goes back, even if the clock does. */
  readonly updatedAt: number
  readonly rating: Rating
  /** As typed, never trimmed. */
  readonly note?: string
  readonly category?: Category
  /** `provider`, `model` and `turn` are absent on an imported rating until its log has been read. */
  readonly provider?: string
  readonly model?: string
  readonly turn?: number
}
/** A rating with everything stored about it but its history. */
export type RatingRecord = {
  /** A number in this database, never given to another rating. */
  readonly id: number
  /** Whose rating it is. Absent for the owner of the database. */
  readonly rater?: string
  /** What the answer should have said. It is kept, but not used, while the rating is positive. */
  readonly correction?: string
  readonly sessionId: string
  readonly sessionCreatedAt: number
  /** The session's working directory, if it has one. */
  readonly workspace?: string
  readonly messageId: string
  /** Opaque, new on every change and never reused. Pass it as `ifVersion`. */
  readonly version: string
  /** Edits keep it. */
  readonly createdAt: number
  /** It never goes back, even if the clock does. */
  readonly updatedAt: number
  readonly rating: Rating
  /** As typed, never trimmed. */
  readonly note?: string
  readonly category?: Category
  /** `provider`, `model` and `turn` are absent on an imported rating until its log has been read. */
  readonly provider?: string
  readonly model?: string
  readonly turn?: number
}
/** Asks for all that is stored of an answer's rating. */
export type RecordRequest = {
  readonly sessionId: string
  readonly messageId: string
  /** By default the owner of the database. */
  readonly rater?: string | undefined
  /** Chooses among sessions that have had the same id. By default the latest counts. */
  readonly version?: string | undefined
}
/** A tag that recurs in dislikes. */
export type Recurring = {
  readonly tag: Tag
  readonly complaints: number
}
/** An expected "no", with what the caller needs to recover. */
export type Refusal =
  | {
      readonly code: 'note-blank'
    }
  | {
      readonly code: 'note-too-large'
      readonly maxBytes: number
      readonly actualBytes: number
    }
  | {
      readonly code: 'correction-blank'
    }
  | {
      readonly code: 'correction-too-large'
      readonly maxBytes: number
      readonly actualBytes: number
    }
  | {
      readonly code: 'session-not-found'
      readonly sessionId: string
    }
  | {
      readonly code: 'target-not-found'
      readonly sessionId: string
      readonly messageId: string
    }
  | {
      readonly code: 'version-conflict'
      readonly current: PlainItem | null
    }
  | {
      readonly code: 'rating-not-found'
      readonly id: number
    }
  | {
      readonly code: 'rating-not-found'
    }
  | {
      readonly code: 'turn-not-found'
    }
/** Erases a rating by its id, whether or not its session still exists. */
export type RemoveRequest = {
  readonly id: number
  /** When given, the rating must still have this version. */
  readonly ifVersion?: string | undefined
}
/** Removes one rule by its number, or all that have a tag. */
export type RemoveRuleRequest = {
  readonly number?: number | undefined
  readonly tag?: Tag | undefined
  /** Leaves the other files alone. */
  readonly file?: RuleFile | undefined
  /** As for `listRules`. */
  readonly workspace?: string | undefined
  /** Gives the change without making it. */
  readonly dryRun?: boolean | undefined
  /** The `version` of a list or a dry run. The call is refused if a file has changed since. */
  readonly ifVersion?: string | undefined
}
/** How to send a turn's request again, or why that cannot be done. */
export type Replay =
  | {
      readonly kind: 'possible'
      /** What began the turn, as it was sent. */
      readonly request: ReadonlyArray<RequestPart>
      /** The turn's first event. */
      readonly startSeq: number
      /** The end of the turn before, if there is one. */
      readonly previousEndSeq?: number
      /** How many requests came while the agent was at work. They are not sent again. */
      readonly steers: number
    }
  | {
      readonly kind: 'not-asked'
    }
  | {
      readonly kind: 'attachment'
    }
  | {
      readonly kind: 'unnumbered'
    }
export type RequestPart =
  | {
      readonly type: 'text'
      readonly text: string
    }
  | {
      readonly type: 'image'
      readonly attachmentId: string
    }
/** Who asked for a turn, or steered it. */
export type Requester = 'user' | 'reply' | 'goal' | 'schedule' | 'agent' | 'webhook' | 'plugin'
/** A rating as it stood after one change. */
export type Revision = {
  readonly version: string
  readonly at: number
  /** Who made the change; `stock` for one imported from the stock plugin. */
  readonly actor: string
  readonly correction?: string
  readonly rating: Rating
  /** As typed, never trimmed. */
  readonly note?: string
  readonly category?: Category
}
/** The rows' estimated lengths in tokens. The estimate errs high. */
export type RowLengths = {
  readonly min: number
  readonly median: number
  /** Nineteen rows in twenty are no longer than this. */
  readonly p95: number
  readonly max: number
}
export type Rule = {
  /** From 1, through the local, the shared and the home's file. */
  readonly number: number
  readonly file: RuleFile
  readonly path: string
  /** For a rule with a tag and a date: in its workspace, or for the home's, in all. */
  readonly effect?: RuleEffect
  readonly text: string
  /** The complaint that it answers. */
  readonly tag?: Tag
  readonly addedAt?: number
}
export type RuleChange = {
  readonly file: RuleFile
  /** Where a link leads, if the file is one. */
  readonly path: string
  /** Those added or removed. */
  readonly rules: ReadonlyArray<RuleEntry>
  /** The hunks of a unified diff. */
  readonly diff: string
}
/** What was done, or in a dry run, what would be. */
export type RuleChanges = {
  /** Empty if the file has that rule already. */
  readonly changes: ReadonlyArray<RuleChange>
  /** Of what the files held before. */
  readonly version: string
}
/** How often a rule's complaint came. A complaint is a dislike whose note has the tag. */
export type RuleEffect = {
  /** Among the turns that began before the rule was added, whenever they were rated. */
  readonly before: Frequency
  readonly since: Frequency
  /** Rated turns that are in neither, because their log is gone or unreadable. */
  readonly undated: number
}
/** What a rule says. One that was written by hand may have only its text. */
export type RuleEntry = {
  readonly text: string
  /** The complaint that it answers. */
  readonly tag?: Tag
  readonly addedAt?: number
}
/**
 * `local` is the workspace's `AGENTS.local.md`, `shared` its `AGENTS.md`, and `home` the dsh home's
 * `AGENTS.md`, which holds in every workspace.
 */
export type RuleFile = 'local' | 'shared' | 'home'
export type RuleList = {
  readonly rules: ReadonlyArray<Rule>
  /** The workspace's complaints that recur and have no rule, commonest first. */
  readonly recurring: ReadonlyArray<Recurring>
  /** Why a file was left out, such as a link that leaves the workspace. */
  readonly problems: ReadonlyArray<string>
  readonly version: string
}
/** Why nothing was changed. */
export type RuleRefusal =
  | {
      readonly code: 'workspace-unknown'
    }
  | {
      readonly code: 'rule-not-found'
    }
  | {
      readonly code: 'file-changed'
    }
/** Asks for one rating in full. */
export type ShowRequest = {
  readonly id: number
  /** Cuts no argument, result or diff. */
  readonly full?: boolean | undefined
  /** Also says what each revision `changed`. */
  readonly changed?: boolean | undefined
}
/** Why a rating gave no row. */
export type SkipReason =
  | 'unsupported-content'
  | 'cut-off'
  | 'too-long'
  | 'contradictory'
  | 'other-lifecycle'
  | 'duplicate'
  | 'negative'
  | 'unpaired'
  | 'other-split'
  | UnavailableReason
/** The ratings left out for one reason. */
export type Skipped = {
  readonly reason: SkipReason
  readonly count: number
  /** The first 20. */
  readonly examples: ReadonlyArray<SkippedRating>
}
export type SkippedRating = {
  readonly id: number
  readonly detail: string
}
/** About nine sessions in ten are in `train`, each with its forks. */
export type Split = 'train' | 'validation'
/**
 * Counts of answers by their verdict, or by rater of each one's ratings.
 * An answer that is rated in a session and in its forks counts once.
 */
export type Stats = {
  /**
   * Days and weeks come in order of time, without the empty ones; other groups, largest first.
   * A turn counts under each tool that it used, and under each tag of its note.
   */
  readonly groups: ReadonlyArray<Group>
  /** Answers liked, in all. */
  readonly positive: number
  /** Answers disliked, in all. */
  readonly negative: number
  /** Ratings that repeat another's verdict on a fork's copy, and so add nothing. */
  readonly copies: number
  /** Answers whose copies are rated both ways. They count for neither side. */
  readonly conflicting: number
  /** Answers with no verdict: the owner has not rated them, and the others are evenly split. */
  readonly ties: number
  /** Answers whose turn could not be read. They count, but in no median and under no tool. */
  readonly unread: number
  /** Ratings left out because `mentions` or `tool` could not search their log. */
  readonly unsearched: number
}
/** Asks for counts. */
export type StatsRequest = {
  readonly by: Grouping
  readonly filter?: Filter | undefined
}
/** Which steps are learnt from: `all` of a turn's up to the rated message, or the `last` alone. */
export type Steps = 'all' | 'last'
/** A turn's actions in a line. */
export type Summary = {
  /** In English, such as `read 3, edited src/a.rs, ran 2 (1 failed)`. Empty if there were none. */
  readonly text: string
  /** The same, to be put in any language. */
  readonly parts: ReadonlyArray<SummaryPart>
}
/** The actions of one kind. */
export type SummaryPart = {
  readonly kind: ActionKind
  /** Of calls; for edits, of the files that were changed. */
  readonly count: number
  /** How many calls failed. */
  readonly failed: number
  /** The file, if one was edited, or the tool, if all the `other` calls were to one. */
  readonly name?: string
}
/** A tag, in lower case and without its `#`. A request may have either case, and the `#`. */
export type Tag = string
/** How a call's `arguments` are written. */
export type ToolArguments = 'object' | 'string'
/** All that led to an answer. */
export type Turn = {
  /** In order. The answer's own text is not among them. */
  readonly items: ReadonlyArray<TurnItem>
  /** The kind of notice that began a turn which nobody asked for, such as `subagent-settled`. */
  readonly wokenBy?: string
  /** Why the turn ended, in dsh's word, such as `completed`. Absent if it went on after this answer. */
  readonly ending?: string
  /** The token limit ended the answer. */
  readonly cutOff: boolean
  /** The user stopped the answer. */
  readonly interrupted: boolean
}
/** A call and what came of it. */
export type TurnAction = {
  readonly tool: string
  readonly kind: ActionKind
  /** The path, the command or whatever else the call is about. */
  readonly argument?: string
  /** As the model wrote them. */
  readonly arguments: Excerpt
  /** The tool reported an error, or the command exited with one. */
  readonly failed: boolean
  /** Made by the program that an earlier call ran. */
  readonly nested: boolean
  /** Absent if the log has none. */
  readonly result?: Excerpt
  readonly diffs: ReadonlyArray<Diff>
}
export type TurnItem =
  | {
      readonly type: 'request'
      readonly from: Requester
      readonly text: string
    }
  | {
      readonly type: 'steer'
      readonly from: Requester
      readonly text: string
    }
  | {
      readonly type: 'text'
      readonly text: string
    }
  | ({
      readonly type: 'action'
    } & TurnAction)
/** A rated answer, what was asked, and what was done in between. */
export type TurnText = {
  /** What began the turn and then its steers, with an empty line between two. */
  readonly question: string
  readonly answer: string
  /** The answer's place in the log as it is stored now. */
  readonly seq?: number
  readonly summary: Summary
  readonly figures: Figures
  /** Only `show` gives it. */
  readonly turn?: Turn
}
export type UnavailableReason = 'log-missing' | 'log-unreadable' | 'message-missing'
/** Takes a delete back. The database keeps no word of an erased rating, so the caller holds it meanwhile. */
export type UndeleteRequest = {
  /** What `record` gave before the delete. */
  readonly rating: WholeRating
}
/** A turn that forks have inherited is given once, in the oldest session that has it. */
export type UnratedPage = {
  readonly turns: ReadonlyArray<LoggedTurn>
  /** Absent on the last page. Rating some turns meanwhile neither repeats nor skips another. */
  readonly next?: string
  /** How many logs that might have had a turn for this page could not be read. */
  readonly unread?: number
}
/** Asks for a page of the finished turns that have no rating, newest first. */
export type UnratedRequest = {
  /**
   * Takes only the conditions that a turn can meet without a rating. `since` and `until` are of its
   * end, and `rater` says whose ratings count: by default the owner's.
   */
  readonly filter?: Filter | undefined
  /** 1 to 1,000; 50 by default. */
  readonly limit?: number | undefined
  /** `next` of the page before. */
  readonly cursor?: string | undefined
  /** Gives each exchange its `turn`, as `show` does. Otherwise texts are cut at 200 characters. */
  readonly whole?: boolean | undefined
}
/** A rating with its history. */
export type WholeRating = {
  /** Oldest first, and the current one last. */
  readonly revisions: ReadonlyArray<Revision>
  /** A number in this database, never given to another rating. */
  readonly id: number
  /** Whose rating it is. Absent for the owner of the database. */
  readonly rater?: string
  /** What the answer should have said. It is kept, but not used, while the rating is positive. */
  readonly correction?: string
  readonly sessionId: string
  readonly sessionCreatedAt: number
  /** The session's working directory, if it has one. */
  readonly workspace?: string
  readonly messageId: string
  /** Opaque, new on every change and never reused. Pass it as `ifVersion`. */
  readonly version: string
  /** Edits keep it. */
  readonly createdAt: number
  /** It never goes back, even if the clock does. */
  readonly updatedAt: number
  readonly rating: Rating
  /** As typed, never trimmed. */
  readonly note?: string
  readonly category?: Category
  /** `provider`, `model` and `turn` are absent on an imported rating until its log has been read. */
  readonly provider?: string
  readonly model?: string
  readonly turn?: number
}
export type WordChange = 'same' | 'removed' | 'added'
