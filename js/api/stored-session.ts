import type { ReadRequest, SessionEvent, SessionHeader, StoredSession } from './host'

export function identity({ id, createdAt, cwd }: SessionHeader): SessionHeader {
  return { id, createdAt, cwd }
}

/** Only what was asked for, so that whole logs do not cross into Rust. */
export function select(
  header: SessionHeader & { readonly delegationDepth?: number },
  events: readonly SessionEvent[],
  { types, messageId }: ReadRequest,
): StoredSession {
  const isWanted = ({ type, data }: SessionEvent): boolean =>
    types.includes(type) &&
    (messageId === undefined || (data as { message?: { id?: unknown } }).message?.id === messageId)
  return {
    header: identity(header),
    events: events.filter(isWanted),
    ...(header.delegationDepth ? { subagent: true } : {}),
  }
}
