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

export type ExportOptions = Omit<ExportRequest, 'filter'>
export type ExportSource = (request: ExportRequest, signal: AbortSignal) => AsyncIterable<ExportChunk>

export interface ExporterState {
  readonly options: ExportOptions
  readonly progress?: Pick<ExportChunk, 'done' | 'total'> | undefined
}

/** Runs one download at a time. It goes on when its menu is closed or the page is left. */
export class Exporter extends Store<ExporterState> {
  /** There is no `file` if no rating gave a row. */
  readonly download = new Query<{ readonly file: string | undefined; readonly report: ExportReport }>()
  readonly #source: ExportSource

  constructor(source: ExportSource) {
    super({ options: { format: 'csv' } })
    this.#source = source
  }

  choose(changes: Partial<ExportOptions>): void {
    this.forgetOutcome()
    this.update({ options: { ...this.getSnapshot().options, ...changes } })
  }

  /** The outcome of a download would be taken for that of the options or the filter chosen since. */
  forgetOutcome(): void {
    if (!this.download.getSnapshot().loading) this.download.clear()
  }

  start(filter: Filter): void {
    const { options } = this.getSnapshot()
    const { format } = options
    this.update({ progress: undefined })
    this.download.clear()
    void this.download.load(async (signal) => {
      // As Blobs, the pieces of a large file need not stay on the script's heap.
      const pieces: Blob[] = []
      const request = { ...(isDataset(format) ? options : { format }), filter }
      for await (const { text, done, total, report } of this.#source(request, signal)) {
        signal.throwIfAborted()
        pieces.push(new Blob([text]))
        this.update({ progress: { done, total } })
        if (!report) continue
        const file = report.rows > 0 ? FILE_NAMES[format] : undefined
        if (file) saveFile(file, new Blob(pieces))
        return { file, report }
      }
      throw new Error('The export ended before its last row.')
    })
  }
}

function saveFile(name: string, content: Blob) {
  const href = URL.createObjectURL(content)
  Object.assign(document.createElement('a'), { href, download: name }).click()
  // Some browsers read the Blob only once the user has chosen where to save it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
