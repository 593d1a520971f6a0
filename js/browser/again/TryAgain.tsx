import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState, type FormEvent } from 'react'
import { useInitialFocus } from '../keyboard'
import { openSession } from '../navigation'
import { Failed, Waiting } from '../Notices'
import { Select } from '../page/Select'
import { TextSkeleton } from '../page/TextSkeleton'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import type { Attempt } from '../wire'
import type { Retry } from './retry'
import type { Model, Replayable } from './sessions'

interface Props {
  retry: Retry
  onClose(): void
}

/** Says what trying again will do, and does it once the user has chosen a model. */
export function TryAgain({ retry, onClose }: Props) {
  const { t } = useText()
  const { value, failure } = useStore(retry.plan)
  useEffect(() => retry.prepare(), [retry])

  function body() {
    if (failure) return <Failed what="again.unread" failure={failure} onRetry={() => retry.prepare()} />
    if (!value) {
      return (
        <div role="status">
          <TextSkeleton />
          <Waiting to="load" />
        </div>
      )
    }
    const { attempt, models } = value
    if (!attempt.ok) return <p role="status">{t('again.gone')}</p>
    const { replay } = attempt.value
    if (replay.kind !== 'possible') return <p role="status">{t(`again.${replay.kind}`)}</p>
    if (models.length === 0) return <p role="status">{t('again.noModels')}</p>
    return <Form retry={retry} attempt={attempt.value} replay={replay} models={models} onClose={onClose} />
  }

  return (
    <div className="lf-try">
      <strong>{t('again.title')}</strong>
      {body()}
    </div>
  )
}

interface FormProps extends Props {
  attempt: Attempt
  replay: Replayable
  models: readonly Model[]
}

const keyOf = ({ provider, model }: Pick<Attempt, 'provider' | 'model'>) => JSON.stringify([provider, model])

function Form({ retry, attempt, replay, models, onClose }: FormProps) {
  const { ctx, again } = useServices()
  const { t, number } = useText()
  const { starting = false, problem } = useStore(retry)
  const ref = useInitialFocus<HTMLFormElement>('select')
  const [key, setKey] = useState<string>()
  const [unopened, setUnopened] = useState(false)
  const chosen =
    models.find((model) => keyOf(model) === key) ??
    models.find((model) => keyOf(model) !== keyOf(attempt)) ??
    models[0]

  function open(sessionId: string) {
    try {
      openSession(ctx, sessionId)
      onClose()
    } catch {
      setUnopened(true)
    }
  }

  async function submit(event: FormEvent) {
    event.preventDefault()
    const sessionId = chosen && (await retry.start(attempt, replay, chosen))
    // Whoever has closed this meanwhile is doing something else.
    if (sessionId && ref.current) open(sessionId)
  }

  function label(model: Model) {
    const isOneProvider = models.every(({ provider }) => provider === model.provider)
    const name = isOneProvider ? model.name : `${model.name} · ${model.providerName}`
    return keyOf(model) === keyOf(attempt) ? t('again.sameModel', { name }) : name
  }

  if (unopened) return <p role="alert">{t('again.unopened')}</p>
  const { fork } = retry
  return (
    <form ref={ref} onSubmit={submit}>
      <Select
        label={t('again.model')}
        value={chosen ? keyOf(chosen) : ''}
        choices={models.map((model) => [keyOf(model), label(model)])}
        onChange={setKey}
      />
      <p className="lf-quiet">
        {t(again.sessions.canFork(replay) ? 'again.fork' : 'again.new')}{' '}
        {replay.steers > 0 && t('again.steers', { count: number(replay.steers) })}
      </p>
      <Consequences attempt={attempt} />
      {problem?.failure && <Failed what={`again.failed.${problem.step}`} failure={problem.failure} />}
      {problem && !problem.failure && (
        <p className="lf-alert" role="alert" data-tone="error">
          {t('again.failed.model')}
        </p>
      )}
      <div className="lf-actions">
        <span role="status">
          {starting && <Waiting to="load" label="again.starting" />}
          {problem?.step === 'send' && fork && (
            <button type="button" className="lf-link" onClick={() => open(fork)}>
              {t('again.open')}
            </button>
          )}
        </span>
        <Button size="sm" type="button" onClick={onClose}>
          {t(starting ? 'close' : 'cancel')}
        </Button>
        <Button size="sm" variant="primary" type="submit" aria-disabled={starting}>
          {t('again.start')}
        </Button>
      </div>
    </form>
  )
}

function Consequences({ attempt: { changedFiles, ranCommands } }: { attempt: Attempt }) {
  const { t } = useText()
  return (
    <div className="lf-alert" data-tone="warning">
      <p>
        <strong>{t('again.warning')}</strong>{' '}
        {t(changedFiles.length > 0 ? 'again.changed' : 'again.unchanged')}
      </p>
      {changedFiles.length > 0 && (
        <ul aria-label={t('again.changed')}>
          {changedFiles.map((path) => (
            <li key={path}>
              <code>{path}</code>
            </li>
          ))}
        </ul>
      )}
      {ranCommands && <p>{t('again.commands')}</p>}
    </div>
  )
}
