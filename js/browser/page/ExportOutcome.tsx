import type { Exported, Exporter } from '../model/exporter'
import { Failed, Waiting } from '../Notices'
import { useStore } from '../services'
import { useText } from '../text'
import type { TextKey } from '../text/en'
import type { Skipped } from '../wire'

const OPENING_CHARS = 80

/** How a preview or a download is going, or how it went. */
export function ExportOutcome({ exporter }: { exporter: Exporter }) {
  const { t, number } = useText()
  const { progress } = useStore(exporter)
  const { loading, failure, value } = useStore(exporter.run)
  return (
    <div className="lf-outcome" role="status">
      {loading && (
        <div className="lf-progress lf-quiet">
          <progress aria-label={t('export.running')} value={progress?.done} max={progress?.total} />
          <span aria-hidden>
            {progress && t('export.progress', { done: number(progress.done), total: number(progress.total) })}
          </span>
        </div>
      )}
      {loading && <Waiting key={progress?.done} to="load" />}
      {failure && <Failed what="problem.export" failure={failure} />}
      {value && (
        <div className="lf-alert" role="group" aria-label={t('export.outcome')} tabIndex={0}>
          {'firstRow' in value ? <FirstRow {...value} /> : <Report {...value} />}
        </div>
      )}
    </div>
  )
}

interface Message {
  readonly role: string
  readonly content: string
  readonly tool_calls?: readonly { readonly function: { readonly name: string } }[]
  readonly weight?: number
}

/** A dataset's row as a list of its messages, since dsh's system prompt alone would fill the view. */
function FirstRow({ firstRow, dataset }: { firstRow: string; dataset: boolean }) {
  const { t } = useText()
  const row: Record<string, readonly Message[] | undefined> = dataset ? JSON.parse(firstRow) : {}
  const messages = ['messages', 'prompt', 'completion', 'chosen', 'rejected'].flatMap(
    (field) => row[field]?.map((message) => ({ field, message })) ?? [],
  )
  return (
    <div className="lf-preview">
      <strong>{t('export.firstRow')}</strong>
      {messages.map(({ field, message }, index) => (
        <details key={index}>
          <summary>
            <code>{message.role}</code>
            {field !== 'messages' && <span className="lf-tag">{field}</span>}
            {message.weight === 1 && <span className="lf-tag">weight 1</span>}{' '}
            {message.tool_calls?.map((call) => `${call.function.name}() `)}
            {message.content.slice(0, OPENING_CHARS)}
          </summary>
          <pre>{JSON.stringify(message, undefined, 2)}</pre>
        </details>
      ))}
      <details open={!dataset}>
        <summary>{t('export.asWritten')}</summary>
        <pre>{firstRow}</pre>
      </details>
    </div>
  )
}

function Report({ file, report, requests }: Exported) {
  const { t, number } = useText()
  const { tokens, redacted } = report
  const removed = Object.entries(redacted ?? {}).map(([kind, count]) => `${kind} ${number(count ?? 0)}`)

  const named = (title: TextKey, reasons: readonly Skipped[] = []) =>
    reasons.length > 0 && (
      <>
        <p>{t(title)}</p>
        {reasons.map(({ reason, count, examples }) => (
          <details key={reason} className="lf-skipped">
            <summary>
              {t(`skip.${reason}`)} <span className="lf-tag">{number(count)}</span>
            </summary>
            <ul>
              {examples.map(({ id }) => (
                <li key={id}>
                  <code>#{id}</code> {requests.get(id)}
                </li>
              ))}
              {count > examples.length && (
                <li>{t('export.others', { count: number(count - examples.length) })}</li>
              )}
            </ul>
          </details>
        ))}
      </>
    )

  return (
    <>
      <strong>{file ? t('export.done', { file }) : t('export.nothing')}</strong>
      <p>{t('export.report', { ratings: number(report.ratings), rows: number(report.rows) })}</p>
      {tokens && <p>{t('export.tokens', { median: number(tokens.median), max: number(tokens.max) })}</p>}
      {redacted && file && (
        <p>
          {removed.length > 0
            ? t('export.redacted', { kinds: removed.join(', ') })
            : t('export.redacted.none')}
        </p>
      )}
      {!!report.unsearched && <p>{t('list.unsearched', { count: number(report.unsearched) })}</p>}
      {!!report.ties && <p>{t('chart.ties', { count: number(report.ties) })}</p>}
      {named('export.skipped', report.skipped)}
      {named('export.partial', report.partial)}
    </>
  )
}
