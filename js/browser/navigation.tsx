/** Opens a session at one answer. The app has no call for that, so the answer is found in the document. */
import type { HostContext } from './host'
import { Store } from './model/store'
import { useServices, useStore, type Services } from './services'
import type { RatingRecord } from './wire'

/** How long the conversation may make no progress before we give up. */
const PATIENCE_MS = 15_000
const POLL_MS = 50
/** The app restores its own scroll position for a moment after a conversation has loaded. */
const SETTLING_CHECKS = 6

let jump: AbortController | undefined

/** Marks an answer in the conversation, whichever thumbs it has. */
export function AnswerAnchor({ sessionId, messageId }: { sessionId: string; messageId: string }) {
  return <span hidden data-lf-session={sessionId} data-lf-message={messageId} />
}

const NO_ARCHIVE = new Store({ archivedSessionIds: [] as readonly string[] })

/** The app will not show an archived session, and says nothing when it is asked to. */
export function useIsArchived(sessionId: string): boolean {
  const workspaces = useServices().ctx.get('workspaces') as { list: typeof NO_ARCHIVE } | undefined
  return useStore(workspaces?.list ?? NO_ARCHIVE).archivedSessionIds.includes(sessionId)
}

/** Throws, and stays where it is, if the app does not know the session. */
export function openSession(ctx: HostContext, sessionId: string): void {
  const workspace = ctx.get('uiWorkspace') as { openSession?(id: string): void } | undefined
  if (workspace?.openSession) workspace.openSession(sessionId)
  else ctx.sessions.open?.(sessionId)
}

/** Pages back through the session just opened until the answer is there, then brings it into view. */
export async function revealAnswer({ ctx, t }: Services, record: RatingRecord, seq?: number): Promise<void> {
  jump?.abort()
  const { signal } = (jump = new AbortController())
  // Whoever clicks or scrolls meanwhile has taken over. A double click is still the click that began this.
  const giveWay = (event: UIEvent) => event.isTrusted && event.detail < 2 && jump?.abort()
  for (const type of ['click', 'wheel'] as const)
    document.addEventListener(type, giveWay, { capture: true, signal })
  let deadline = Date.now() + PATIENCE_MS
  let anchorCount = 0
  let checksInView = 0

  while (!signal.aborted && Date.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS))
    const anchors = document.querySelectorAll(anchorsOf(record)).length
    // Once the conversation has shown, its absence means that the user went elsewhere.
    if (anchors === 0 && anchorCount > 0) return
    if (anchors > anchorCount) deadline = Date.now() + PATIENCE_MS
    anchorCount = anchors

    const footer = findFooter(record)
    const session = ctx.sessions.binding(record.sessionId)?.session
    if (footer) {
      if (checksInView === 0 || !isInView(footer)) footer.scrollIntoView({ block: 'center' })
      if (++checksInView === SETTLING_CHECKS) return highlight(footer)
    } else if (anchors === 0) {
      selectChatTab(t('title'))
    } else if (session?.getSnapshot().hasMore) {
      await (seq !== undefined && session.loadThrough ? session.loadThrough(seq) : session.loadOlder())
    }
  }
}

const anchorsOf = ({ sessionId }: RatingRecord) => `[data-lf-session="${CSS.escape(sessionId)}"]`

/** The line of actions under the answer. One from the middle of a turn has none, so the turn's serves. */
function findFooter(record: RatingRecord) {
  const anchor = `${anchorsOf(record)}[data-lf-message="${CSS.escape(record.messageId)}"]`
  return (
    document.querySelector<HTMLElement>(`[data-turn-tail]:has(${anchor})`) ??
    document.querySelector<HTMLElement>(`[data-turn-tail="${record.turn}"]:has(${anchorsOf(record)})`)
  )
}

/** A session reopens on the tab that it was left on. Chat is the first in the row that has ours. */
function selectChatTab(ourLabel: string) {
  const ours = [...document.querySelectorAll('[role=tab]')].find((tab) => tab.textContent === ourLabel)
  const chat = ours?.parentElement?.querySelector<HTMLElement>('[role=tab]')
  if (chat?.ariaSelected === 'false') chat.click()
}

function isInView(element: Element) {
  const { top, bottom } = element.getBoundingClientRect()
  return top >= 0 && bottom <= window.innerHeight
}

function highlight(footer: HTMLElement) {
  // The line takes the focus, not its thumb, where a Space meant to scroll would remove the rating.
  footer.tabIndex = -1
  footer.style.outline = 'none'
  footer.focus({ preventScroll: true })
  const glow = getComputedStyle(footer).getPropertyValue('--dsw-alias-state-business-tertiary')
  const lit = { background: glow, boxShadow: `0 0 0 6px ${glow}`, borderRadius: '4px' }
  footer.animate([lit, { ...lit, offset: 0.6 }, { borderRadius: '4px' }], 2500)
}
