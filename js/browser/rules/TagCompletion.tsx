import { useEffect, useId, useRef, useState, type RefObject } from 'react'
import { belongsToIme, useEscape } from '../keyboard'
import { useServices, useStore } from '../services'
import { useText } from '../text'
import { begunAt, type Begun } from './words'

const MOST_OFFERED = 6

interface Props {
  field: RefObject<HTMLTextAreaElement>
  onComplete(note: string): void
}

/** Offers the tags in use while one is typed into `field`. Arrows choose, and Tab or Enter takes one. */
export function TagCompletion({ field, onComplete }: Props) {
  const { t } = useText()
  const { rules } = useServices()
  const [begun, setBegun] = useState<Begun>()
  const [steps, setSteps] = useState(0)
  const id = useId()
  const known = useStore(rules.tags).value ?? []
  const matching = begun ? known.filter((tag) => tag.startsWith(begun.prefix)) : []
  // A tag that is typed in full must not be turned into a longer one.
  const offered = matching.includes(begun?.prefix ?? '') ? [] : matching.slice(0, MOST_OFFERED)
  const active = offered.at(steps % offered.length)
  const typing = begun !== undefined

  function take(tag: string) {
    if (!begun || !field.current) return
    field.current.setRangeText(`${tag} `, begun.start, begun.end, 'end')
    onComplete(field.current.value)
    setBegun(undefined)
  }

  function onKeyDown(event: KeyboardEvent) {
    const modified = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey
    if (belongsToIme(event)) return
    if (['ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(event.key)) setBegun(undefined)
    if (!active || modified || !['ArrowDown', 'ArrowUp', 'Tab', 'Enter'].includes(event.key)) return
    event.preventDefault()
    if (event.key.startsWith('Arrow')) setSteps(steps + (event.key === 'ArrowDown' ? 1 : -1))
    else take(active)
  }
  const latest = useRef(onKeyDown)
  latest.current = onKeyDown

  useEscape(field, active !== undefined, () => setBegun(undefined))
  useEffect(() => void (typing && rules.readTags()), [rules, typing])
  useEffect(() => {
    const [textarea, abort] = [field.current, new AbortController()]
    const options = { signal: abort.signal }
    function onInput(this: HTMLTextAreaElement) {
      setBegun(begunAt(this.value, this.selectionStart))
      setSteps(0)
    }
    textarea?.addEventListener('input', onInput, options)
    textarea?.addEventListener('keydown', (event) => latest.current(event), options)
    for (const type of ['blur', 'pointerdown'])
      textarea?.addEventListener(type, () => setBegun(undefined), options)
    return () => abort.abort()
  }, [field])
  useEffect(() => {
    if (!active) return undefined
    const textarea = field.current
    const attributes = { 'aria-controls': id, 'aria-activedescendant': id + active }
    for (const [name, value] of Object.entries(attributes)) textarea?.setAttribute(name, value)
    return () => Object.keys(attributes).forEach((name) => textarea?.removeAttribute(name))
  }, [field, id, active])

  if (!active) return null
  return (
    <ul id={id} className="lf-completion" role="listbox" aria-label={t('tags.completion')}>
      {offered.map((tag) => (
        <li
          key={tag}
          id={id + tag}
          role="option"
          aria-selected={tag === active}
          // The focus stays in the note.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => take(tag)}
        >
          #{tag}
        </li>
      ))}
    </ul>
  )
}
