// Answers the questions that Rust asks of a host.
import type { Host, LocateRequest, ReadRequest } from './host'
import { decode, Thrown } from './native'
import type { Change, ImportProblem } from './types'

/** Told what the service does. What a listener throws or rejects with is ignored. */
export interface Listeners {
  /** Called once for each commit, in order, before the call that made it resolves. */
  readonly onChange?: ((change: Change) => unknown) | undefined
  /** Called for each thing of the stock plugin's that could not be imported. */
  readonly onImportProblem?: ((problem: ImportProblem) => unknown) | undefined
}

/** Not awaited: a slow listener must not hold a session's calls up. */
function tell<T>(listener: ((news: T) => unknown) | undefined, json: string): null {
  void (async () => listener?.(decode<T>(json)))().catch(() => {})
  return null
}

export function dispatcher(host: Host, { onChange, onImportProblem }: Listeners) {
  const answer = (name: string, request: string): unknown => {
    switch (name) {
      case 'locate':
        return host.locate(JSON.parse(request) as LocateRequest)
      case 'flush':
        return host.flush(JSON.parse(request) as { sessionId: string })
      case 'read':
        return host.read(JSON.parse(request) as ReadRequest)
      case 'sidecar':
        return host.sidecar?.() ?? null
      case 'sessionIds':
        return host.sessionIds?.() ?? []
      default:
        return name === 'notify' ? tell(onChange, request) : tell(onImportProblem, request)
    }
  }

  return async (name: string, request: string): Promise<string> => {
    try {
      // A forgotten `return` must not read as "no such session".
      return JSON.stringify(await answer(name, request)) ?? '"undefined"'
    } catch (thrown) {
      throw new Thrown(thrown)
    }
  }
}
