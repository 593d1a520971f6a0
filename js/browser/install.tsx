/** Puts our components into the app's slots. */
import type { ComponentType } from 'react'
import { AnswerControls } from './controls/AnswerControls'
import type { HostContext, SlotEntry } from './host'
import { Icon } from './Icon'
import { Store, type Dispose } from './model/store'
import { AnswerAnchor } from './navigation'
import { RatingsDialog } from './page/RatingsDialog'
import { RatingsPage, RatingsTab } from './page/RatingsPage'
import { createServices, ServicesContext, useStore } from './services'
import again from './styles/again.css'
import base from './styles/base.css'
import charts from './styles/charts.css'
import controls from './styles/controls.css'
import exporting from './styles/export.css'
import page from './styles/page.css'
import rows from './styles/rows.css'
import rules from './styles/rules.css'
import turn from './styles/turn.css'

const ID = 'local-feedback'
const ANSWER_ACTIONS = 'conversation.chat.assistant-actions'

export function install(ctx: HostContext): void {
  const services = createServices(ctx)
  const label = () => services.t('title')

  function fill<Props extends object>(entry: SlotEntry, Component: ComponentType<Props>): Dispose {
    const Entry = (props: Props) => (
      <ServicesContext.Provider value={services}>
        <Component {...props} />
      </ServicesContext.Provider>
    )
    return ctx.slots.inject(entry.name, () => ctx.slots.register(entry, Entry))
  }

  ctx.effect(addStyles)
  fill({ name: ANSWER_ACTIONS, id: ID }, AnswerAnchor)
  fill({ name: 'conversation.view', id: ID, order: 20, label }, RatingsTab)
  fill({ name: 'main', key: ID }, RatingsPage)
  fill({ name: 'sidebar.panellist', id: ID, order: 20, label }, ({ size }: { size: number }) => (
    <Icon name="positive" size={size} />
  ))

  // dsh 0.1 has no panels. There a button at the foot of the sidebar opens the page as a dialog.
  const hasPanels = new Store(false)
  ctx.slots.inject('sidebar.panellist', () => {
    hasPanels.set(true)
    return () => hasPanels.set(false)
  })
  fill({ name: 'sidebar.footer.action', id: ID }, function FooterEntry({ wide }: { wide: boolean }) {
    return useStore(hasPanels) ? null : <RatingsDialog wide={wide} />
  })

  // The stock thumbs are shadowed from the start, and ours wait for the settings: neither flashes by.
  let unshadow: Dispose | undefined
  const followSettings = () => {
    if (services.settings.getSnapshot()?.controls === false) {
      unshadow?.()
      unshadow = undefined
    } else {
      unshadow ??= fill({ name: ANSWER_ACTIONS, id: 'feedback', order: 10, priority: -1 }, AnswerControls)
    }
  }
  ctx.effect(() => services.settings.subscribe(followSettings))
  followSettings()
}

function addStyles(): Dispose {
  const style = document.createElement('style')
  style.textContent = [base, controls, page, rows, turn, charts, exporting, rules, again].join('\n')
  document.head.append(style)
  return () => style.remove()
}
