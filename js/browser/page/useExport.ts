import { useEffect, useRef, useState } from 'react'
import type { ExportFormat, ExportReport, ExportRequest } from '../../api/types'
import { collectExport, saveFile, type Progress } from '../model/download'
import { pullExport } from '../model/pull-export'
import { useServices } from '../services'

const FILE_NAMES: Record<ExportFormat, string> = {
  csv: 'ratings.csv',
  jsonl: 'ratings.jsonl',
  stock: 'message_feedback.json',
  sft: 'ratings-sft.jsonl',
  kto: 'ratings-kto.jsonl',
  dpo: 'ratings-dpo.jsonl',
}

export type ExportState =
  | { readonly phase: 'idle' }
  | { readonly phase: 'running'; readonly progress?: Progress }
  | { readonly phase: 'done'; readonly file: string | undefined; readonly report: ExportReport }
  | { readonly phase: 'failed'; readonly error: unknown }

/** Runs one download at a time. Leaving the page cancels it. */
export function useExport() {
  const { remotes, streams } = useServices()
  const [state, setState] = useState<ExportState>({ phase: 'idle' })
  const running = useRef<AbortController>()
  useEffect(() => () => running.current?.abort(), [])

  async function start(request: ExportRequest) {
    const { signal } = (running.current = new AbortController())
    setState({ phase: 'running' })
    try {
      const chunks =
        (await streams)?.export(request, signal) ?? pullExport(remotes.localFeedback, request, signal)
      const { content, report } = await collectExport(chunks, (progress) =>
        setState({ phase: 'running', progress }),
      )
      const file = report.rows > 0 ? FILE_NAMES[request.format] : undefined
      if (file) saveFile(file, content)
      setState({ phase: 'done', file, report })
    } catch (error) {
      if (!signal.aborted) setState({ phase: 'failed', error })
    }
  }

  function reset() {
    running.current?.abort()
    setState({ phase: 'idle' })
  }

  return { state, start, reset }
}

export type Exporter = ReturnType<typeof useExport>
