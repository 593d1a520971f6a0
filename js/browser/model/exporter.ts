import type { Remotes } from '../remote'
import type { ExportChunk, ExportFormat, ExportReport, ExportRequest, Filter } from '../wire'
import { Query } from './query'
import { Store } from './store'

const FILE_NAMES: Record<ExportFormat, string> = {
  csv: 'ratings.csv',
  jsonl: 'ratings.jsonl',
  stock: 'message_feedback.json',
  sft: 'ratings-sft.jsonl',
  kto: 'ratings-kto.jsonl',
  dpo: 'ratings-dpo.jsonl',
}
export const FORMATS = Object.keys(FILE_NAMES) as ExportFormat[]
export const isDataset = (format: ExportFormat) => ['sft', 'kto', 'dpo'].includes(format)
export const holdsConversations = (format: ExportFormat) => isDataset(format) || format === 'csv'

const REQUEST_CHARS = 80
/** A spreadsheet's first row follows its heading, and a line break between quotes ends neither. */
const FIRST_CSV_ROW = /^(?:(?:[^"\n]|"[^"]*")*\n){2}/
const FIRST_LINE = /^[^\n]*\n/

export type ExportOptions = Omit<ExportRequest, 'filter'>
export type ExportSource = (request: ExportRequest, signal: AbortSignal) => AsyncIterable<ExportChunk>

export interface ExporterState {
  readonly options: ExportOptions
  readonly progress?: Pick<ExportChunk, 'done' | 'total'> | undefined
}

export interface Exported {
  /** Absent if no rating gave a row. */
  readonly file: string | undefined
  readonly report: ExportReport
  /** By id, the request of each rating that the report names, where its log has one. */
  readonly requests: ReadonlyMap<number, string>
}

/** Runs one preview or download at a time. It goes on when its menu is closed or the page is left. */
export class Exporter extends Store<ExporterState> {
  readonly run = new Query<Exported | { readonly firstRow: string; readonly dataset: boolean }>()
  readonly #source: ExportSource
  readonly #remote: Remotes['localFeedback']

  constructor(source: ExportSource, remote: Remotes['localFeedback']) {
    super({ options: { format: 'csv' } })
    this.#source = source
    this.#remote = remote
  }

  choose(changes: Partial<ExportOptions>): void {
    this.forgetOutcome()
    this.update({ options: { ...this.getSnapshot().options, ...changes } })
  }

  /** An outcome would be taken for that of the options or the filter chosen since. */
  forgetOutcome(): void {
    if (!this.run.getSnapshot().loading) this.run.clear()
  }

  /** A preview is the same export, left after its first row. */
  start(purpose: 'download' | 'preview', filter: Filter): void {
    const request = { ...applicable(this.getSnapshot().options), filter }
    const { format } = request
    this.update({ progress: undefined })
    this.run.clear()
    void this.run.load(async (signal) => {
      // As Blobs, the pieces of a large file need not stay on the script's heap.
      const pieces: Blob[] = []
      let opening = ''
      for await (const { text, done, total, report } of this.#source(request, signal)) {
        signal.throwIfAborted()
        this.update({ progress: { done, total } })
        if (purpose === 'preview') {
          const [firstRow] = (format === 'csv' ? FIRST_CSV_ROW : FIRST_LINE).exec((opening += text)) ?? []
          if (firstRow) return { firstRow, dataset: isDataset(format) }
        }
        pieces.push(new Blob([text]))
        if (!report) continue
        const file = report.rows > 0 ? FILE_NAMES[format] : undefined
        if (file) saveFile(file, new Blob(pieces))
        return { file, report, requests: await this.#requestsIn(report, signal) }
      }
      throw new Error('The export ended before its last row.')
    })
  }

  async #requestsIn({ skipped, partial = [] }: ExportReport, signal: AbortSignal) {
    const ids = [...skipped, ...partial].flatMap(({ examples }) => examples.map(({ id }) => id))
    // The file is saved by now, and without their requests the ratings still have their ids.
    const reply = await this.#remote
      .exchanges({ ids, maxChars: REQUEST_CHARS }, signal)
      .catch(() => undefined)
    return new Map(
      reply?.exchanges.map(({ id, exchange }) => [id, exchange.available ? exchange.question : '']),
    )
  }
}

/** The host refuses an option that the format has no use for, and a blank text to remove. */
function applicable({ format, redact = [], noRedact, ...ofDatasets }: ExportOptions): ExportOptions {
  const redaction = noRedact ? { noRedact } : { redact: redact.map((text) => text.trim()).filter(Boolean) }
  return { format, ...(holdsConversations(format) && redaction), ...(isDataset(format) && ofDatasets) }
}

function saveFile(name: string, content: Blob) {
  const href = URL.createObjectURL(content)
  Object.assign(document.createElement('a'), { href, download: name }).click()
  // Some browsers read the Blob only once the user has chosen where to save it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
