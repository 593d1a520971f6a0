import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef, useState } from 'react'
import { handFocus } from '../keyboard'
import { Select } from '../page/Select'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import type { Frequency, Rule, RuleEffect } from '../wire'
import { Changes, Opener, Problem } from './Change'
import { RuleFromTag } from './MakeRule'
import type { Proposal } from './proposal'

const MOST_POINTED_OUT = 3

/** A workspace's rules, whether they worked, and the complaints that have none. */
export function RulesPanel() {
  const { t, number, moment } = useText()
  const { rules } = useServices()
  const { workspaces, workspace = '', list, problem } = useStore(rules)
  const ref = useRef<HTMLElement>(null)

  return (
    <figure ref={ref} className="lf-rules" aria-label={t('rule.title')}>
      <figcaption>
        {t('rule.title')}
        {workspaces.length > 1 && (
          <Select
            label={t('rule.workspace')}
            value={workspace}
            choices={workspaces.map((path) => [path, path])}
            onChange={(path) => void rules.read(path)}
          />
        )}
        <RuleFromTag />
      </figcaption>
      {problem && <Problem problem={problem} onRetry={() => void rules.read()} />}
      {!problem && !list && <div className="lf-skeleton" />}
      {list && (
        <ul>
          {list.recurring.slice(0, MOST_POINTED_OUT).map(({ tag, complaints }) => (
            <li key={tag} className="lf-alert" data-tone="warning">
              <span>{t('rule.recurring', { tag, count: number(complaints) })}</span>
              <RuleFromTag tag={tag} />
            </li>
          ))}
          {list.rules.map((rule) => (
            <li key={`${rule.number} ${rule.text}`}>
              <span>{rule.text}</span>
              <Remove rule={rule} onGone={() => handFocus(ref.current, 'figcaption .lf-link')} />
              <span className="lf-quiet" title={rule.path}>
                {[
                  rule.tag && `#${rule.tag}`,
                  t(`rule.file.${rule.file}`),
                  rule.addedAt && moment(rule.addedAt),
                ]
                  .filter(Boolean)
                  .join(' · ')}
              </span>
              {rule.effect && <Effect {...rule.effect} />}
            </li>
          ))}
          {list.problems.map((detail) => (
            <li key={detail} className="lf-error">
              {detail}
            </li>
          ))}
          {list.rules.length + list.recurring.length === 0 && <li className="lf-quiet">{t('rule.none')}</li>}
        </ul>
      )}
    </figure>
  )
}

function Effect({ before, since, undated }: RuleEffect) {
  const { t, number } = useText()
  const often = ({ complaints, rated }: Frequency) =>
    t('rule.often', { complaints: number(complaints), rated: number(rated) })
  return (
    <span className="lf-effect">
      <strong>{t('rule.worked')}</strong>{' '}
      {t(since.rated > 0 ? 'rule.effect' : 'rule.effect.early', {
        before: often(before),
        since: often(since),
      })}{' '}
      {undated > 0 && t('rule.undated', { count: number(undated) })}
    </span>
  )
}

function Remove({ rule, onGone }: { rule: Rule; onGone(): void }) {
  const { t } = useText()
  const { rules } = useServices()
  const [removal, setRemoval] = useState<Proposal<object>>()

  function toggle(open: boolean) {
    const proposal = open ? rules.removal(rule) : undefined
    if (removal?.getSnapshot().problem) void rules.read()
    setRemoval(proposal)
    void proposal?.advance()
  }

  async function confirm() {
    if (!(await removal?.advance())) return
    onGone()
    setRemoval(undefined)
    await rules.read()
  }

  return (
    <Opener label={t('rule.remove')} about={rule.text} open={removal !== undefined} onToggle={toggle}>
      {(close) => removal && <Removal removal={removal} onCancel={close} onConfirm={confirm} />}
    </Opener>
  )
}

function Removal(props: { removal: Proposal<object>; onCancel(): void; onConfirm(): void }) {
  const { t } = useText()
  const { shown, problem } = useStore(props.removal)
  return (
    <div className="lf-editor">
      {shown && <Changes {...shown} />}
      {problem && <Problem problem={problem} />}
      <div className="lf-actions">
        <span />
        <Button size="sm" onClick={props.onCancel}>
          {t('cancel')}
        </Button>
        <Button size="sm" variant="primary" disabled={!shown} onClick={props.onConfirm}>
          {t('rule.remove.confirm')}
        </Button>
      </div>
    </div>
  )
}
