import { onTestFinished, vi } from 'vitest'

/** What the browser's model needs of a browser, for one test: an empty `sessionStorage`, and a quiet console. */
export function stubBrowser() {
  const items = new Map()
  vi.stubGlobal('sessionStorage', {
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => items.set(key, value),
    removeItem: (key) => items.delete(key),
  })
  const warn = vi.spyOn(console, 'warn').mockReturnValue()
  onTestFinished(() => {
    vi.unstubAllGlobals()
    warn.mockRestore()
  })
}
