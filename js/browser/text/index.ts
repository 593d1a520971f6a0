/** Words, numbers and dates in the app's language. */
import type { Category } from '../../api/types'
import type { Problem } from '../model/answer'
import { Unreachable } from '../remote'
import { useServices, useStore } from '../services'
import type { Translate } from './en'

export const CATEGORIES: readonly Category[] = [
  'task-result',
  'instruction-following',
  'product-interaction',
  'service-stability',
  'resource-cost',
  'security-privacy-permission',
  'other',
]

/** Building an `Intl` formatter is slow, and every row uses several. */
const byLanguage = new Map<string, Text>()

export type Text = ReturnType<typeof textIn>

export function useText(): Text {
  const { ctx, t } = useServices()
  const language = useStore(ctx.locale).active
  const text = byLanguage.get(language) ?? textIn(language, t)
  byLanguage.set(language, text)
  return text
}

function textIn(language: string, t: Translate) {
  // The app knows only "en"; the browser knows whether that means 1/2 or 2/1, 13:00 or 1 PM.
  const locale = navigator.languages.find((tag) => tag.startsWith(language)) ?? language
  const number = new Intl.NumberFormat(locale).format

  function reason(error: unknown): string {
    if (error instanceof Unreachable) return t('problem.unreachable')
    return error instanceof Error ? error.message : String(error)
  }

  function problem(cause: Problem): string {
    switch (cause.code) {
      case 'version-conflict':
        return t(cause.current ? 'problem.changed' : 'problem.removed')
      case 'rating-not-found':
        return t('problem.removed')
      case 'note-too-large':
        return t('problem.note-too-large', { used: number(cause.actualBytes), limit: number(cause.maxBytes) })
      case 'fault':
        return t('problem.fault', { reason: reason(cause.error) })
      default:
        return t(`problem.${cause.code}`)
    }
  }

  return {
    t,
    number,
    reason,
    problem,
    percent: new Intl.NumberFormat(locale, { style: 'percent' }).format,
    moment: new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' }).format,
    /** For a calendar day, which `Date.parse` reads as midnight in UTC. */
    day: new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeZone: 'UTC' }).format,
  }
}
