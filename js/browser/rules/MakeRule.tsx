import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState, type SyntheticEvent } from 'react'
import { useInitialFocus } from '../keyboard'
import type { Target } from '../model/answer'
import { Waiting } from '../Notices'
import { Select, type Choice } from '../page/Select'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import type { RuleFile } from '../wire'
import { Changes, Opener, Problem } from './Change'
import { problemOf, type Proposal, type RuleProblem } from './proposal'
import type { Wording } from './rules'
import { firstTagIn } from './words'

type Start = Pick<Wording, 'tag' | 'workspace'>

interface Props {
  /** Names the draft. */
  place: string
  about?: string | undefined
  start(): Promise<Start>
}

/** On a disliked answer. Its note suggests the tag, and nothing else. */
export function RuleFromAnswer({ sessionId, messageId }: Target) {
  const { answers, rules } = useServices()
  const { opinion } = useStore(answers.of({ sessionId, messageId }))
  if (opinion?.rating !== 'negative') return null

  async function start(): Promise<Start> {
    const [workspace] = await Promise.all([rules.workspaceOf({ sessionId, messageId }), rules.readTags()])
    const tag = firstTagIn(opinion?.note ?? '', rules.tags.getSnapshot().value ?? [])
    return { tag: tag ?? '', workspace: workspace ?? '' }
  }
  return <MakeRule place={JSON.stringify([sessionId, messageId])} start={start} />
}

export function RuleFromTag({ tag = '' }: { tag?: string }) {
  const { rules } = useServices()
  const { workspace = '' } = useStore(rules)
  const start = () => rules.readTags().then(() => ({ tag, workspace }))
  return (
    <MakeRule place={JSON.stringify({ tag, workspace })} about={tag ? `#${tag}` : undefined} start={start} />
  )
}

function MakeRule({ place, about, start }: Props) {
  const { t } = useText()
  const { rules } = useServices()
  const [phase, setPhase] = useState<'closed' | 'opening' | 'open' | RuleProblem>('closed')
  const draft = rules.draft(place)

  async function open() {
    setPhase('opening')
    const { input, done } = draft.getSnapshot()
    try {
      const [from, workspaces] = await Promise.all([start(), rules.readWorkspaces()])
      // A session can run in a folder that is none of the host's workspaces.
      const where: Partial<Wording> = workspaces.includes(from.workspace)
        ? { file: 'local' }
        : { workspace: '', file: 'home' }
      draft.edit(done || !input.text ? { text: '', ...from, ...where } : {})
      setPhase((now) => (now === 'opening' ? 'open' : now))
    } catch (error) {
      const problem = problemOf(error)
      setPhase((now) => (now === 'opening' ? problem : now))
    }
  }

  function content(close: () => void) {
    if (typeof phase === 'object') return <Problem problem={phase} onRetry={open} />
    return phase === 'open' ? (
      <RuleForm draft={draft} onClose={close} />
    ) : (
      <Waiting to="load" label="loading" />
    )
  }

  function toggle(wanted: boolean) {
    if (wanted) return void open()
    setPhase('closed')
    // Not sooner, since a tag that has its rule takes this form away with it.
    if (draft.getSnapshot().done) void rules.read()
  }

  return (
    <Opener label={t('rule.make')} about={about} open={phase !== 'closed'} onToggle={toggle}>
      {content}
    </Opener>
  )
}

function RuleForm({ draft, onClose }: { draft: Proposal<Wording>; onClose(): void }) {
  const { t } = useText()
  const { input, shown, done, busy, problem } = useStore(draft)
  const tags = useStore(useServices().rules.tags).value ?? []
  const ref = useInitialFocus<HTMLFormElement>('textarea')
  const files: RuleFile[] = input.workspace ? ['local', 'shared', 'home'] : ['home']
  const step = done ? 'close' : shown ? 'rule.add' : 'rule.show'

  function submit(event: SyntheticEvent) {
    event.preventDefault()
    if (done) onClose()
    else void draft.advance()
  }

  function cancel() {
    draft.edit({ text: '' })
    onClose()
  }

  return (
    <form ref={ref} className="lf-editor" onSubmit={submit}>
      {!done && (
        <>
          <div className="lf-editor-field">
            <textarea
              aria-label={t('rule.text')}
              placeholder={t('rule.hint')}
              readOnly={busy}
              value={input.text}
              onChange={(event) => draft.edit({ text: event.target.value })}
            />
          </div>
          <fieldset className="lf-rule-choices" disabled={busy}>
            <Select
              label={t('rule.tag')}
              value={input.tag}
              choices={[['', t('rule.noTag')], ...tags.map((tag): Choice => [tag, `#${tag}`])]}
              onChange={(tag) => draft.edit({ tag })}
            />
            <Select
              label={t('rule.file')}
              value={input.file}
              choices={files.map((file) => [file, t(`rule.file.${file}`)])}
              onChange={(file) => draft.edit({ file: file as RuleFile })}
            />
          </fieldset>
          <p className="lf-quiet">{t('rule.goes')}</p>
        </>
      )}
      <div className="lf-outcome" role="status">
        {shown && <Changes {...shown} />}
        {done && t('rule.added', { path: done.changes[0]?.path ?? t(`rule.file.${input.file}`) })}
      </div>
      {problem && <Problem problem={problem} />}
      <div className="lf-actions">
        <span>{busy && <Waiting to={shown ? 'save' : 'load'} />}</span>
        {!done && (
          <Button size="sm" disabled={busy} onClick={cancel}>
            {t('cancel')}
          </Button>
        )}
        <Button
          size="sm"
          variant="primary"
          type="submit"
          disabled={!input.text.trim() || shown?.changes.length === 0}
          // The second click of a double click would confirm what nobody has read.
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
          {t(step)}
        </Button>
      </div>
    </form>
  )
}
