/** Words, numbers and dates in the app's language. */
import type { Problem } from '../model/answer'
import type { Failure } from '../model/failure'
import { once } from '../model/once'
import { useServices, useStore } from '../services'
import type { Category, Figures, Summary } from '../wire'
import type { TextKey, Translate } from './en'

export const CATEGORIES: readonly Category[] = [
  'task-result',
  'instruction-following',
  'product-interaction',
  'service-stability',
  'resource-cost',
  'security-privacy-permission',
  'other',
]

/** Failures that call for the same remedy share their words. */
const REASONS: Record<Failure, TextKey> = {
  unreachable: 'failure.unreachable',
  'signed-out': 'failure.signed-out',
  'not-loaded': 'failure.not-loaded',
  closed: 'failure.busy',
  'host-timeout': 'failure.busy',
  'limit-exceeded': 'failure.limit',
  'host-not-ready': 'failure.busy',
  'not-durable': 'failure.not-durable',
  'host-unsupported': 'failure.install',
  'addon-unavailable': 'failure.install',
  'invalid-config': 'failure.config',
  'database-full': 'failure.full',
  'database-unwritable': 'failure.unwritable',
  'database-locked': 'failure.locked',
  'database-corrupt': 'failure.database',
  'database-foreign': 'failure.database',
  'database-too-new': 'failure.too-new',
  'database-io': 'failure.disk',
  io: 'failure.disk',
}

/** Building an `Intl` formatter is slow, and every row uses several. */
const byLanguage = new Map<string, Text>()

type Cost = Figures & { readonly tokens?: number }

export type Text = ReturnType<typeof textIn>

export function useText(): Text {
  const { ctx, t } = useServices()
  const language = useStore(ctx.locale).active
  return once(byLanguage, language, () => textIn(language, t))
}

function textIn(language: string, t: Translate) {
  // The app knows only "en"; the browser knows whether that means 1/2 or 2/1, 13:00 or 1 PM.
  const locale = navigator.languages.find((tag) => tag.startsWith(language)) ?? language
  const number = new Intl.NumberFormat(locale).format
  const tenths = new Intl.NumberFormat(locale, { maximumFractionDigits: 1 }).format

  const reason = (failure: Failure) => t(REASONS[failure] ?? 'failure.unknown')

  function problem(cause: Problem): string {
    switch (cause.code) {
      case 'version-conflict':
        return t(cause.current ? 'problem.changed' : 'problem.removed')
      case 'note-too-large':
      case 'correction-too-large':
        return t(`problem.${cause.code}`, { used: number(cause.actualBytes), limit: number(cause.maxBytes) })
      case 'failed':
        return t('problem.failed', { reason: reason(cause.failure) })
      case 'turn-not-found':
        return t('problem.target-not-found')
      default:
        return t(`problem.${cause.code}`)
    }
  }

  /** Such as "read 3, edited src/a.rs, ran 2 (1 failed)". */
  const summary = ({ parts }: Summary) =>
    parts
      .map(({ kind, count, failed, name }) => {
        const key = kind === 'edit' || kind === 'other' ? (name ? (`${kind}.named` as const) : kind) : kind
        const done = t(`summary.${key}`, { count: number(count), name: name ?? '' })
        return failed > 0 ? t('summary.failed', { done, count: number(failed) }) : done
      })
      .join(t('summary.comma'))

  /** A turn's cost, or the median of several, which gives its tokens as one sum. */
  function figures({ steps, tokens, inputTokens, outputTokens, seconds }: Cost) {
    const told = (key: TextKey, count?: number) =>
      count === undefined ? [] : t(key, { count: tenths(count) })
    return [
      told(steps === 1 ? 'figure.step' : 'figure.steps', steps),
      ...(tokens === undefined
        ? [told('figure.inputTokens', inputTokens), told('figure.outputTokens', outputTokens)]
        : [told('figure.tokens', Math.round(tokens))]),
      told('figure.seconds', seconds),
    ]
      .flat()
      .join(' · ')
  }

  return {
    t,
    number,
    reason,
    problem,
    summary,
    figures,
    percent: new Intl.NumberFormat(locale, { style: 'percent' }).format,
    moment: new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' }).format,
    /** For a calendar day, which `Date.parse` reads as midnight in UTC. */
    day: new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeZone: 'UTC' }).format,
  }
}
