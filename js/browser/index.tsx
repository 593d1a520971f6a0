import type { HostContext } from './host'

/** Both host generations have these. One that was missing would stop the whole app from loading. */
export const inject = ['slots', 'remote', 'locale', 'connection', 'sessions']

/** The app answers a plugin that throws with an error page, so even our modules load inside the guard. */
export async function apply(ctx: HostContext): Promise<void> {
  try {
    const { install } = await import('./install')
    install(ctx)
  } catch (error) {
    console.error('dsh-local-feedback could not start in the browser, so the stock thumbs remain.', error)
  }
}
