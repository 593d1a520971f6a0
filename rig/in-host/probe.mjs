/** A plugin that runs functions sent over the IPC channel of the process that started the host. */

export const inject = ['loader']

export function apply(ctx) {
  const tools = {
    /** Survives from one function to the next, until the host stops. */
    state: {},
    load: (specifier) => import(specifier),
  }

  async function answer({ id, source, argument }) {
    try {
      // oxlint-disable-next-line no-new-func -- Running the parent's code is this plugin's purpose.
      const run = new Function(`return ${source}`)()
      process.send({ id, value: await run(ctx.root, argument, tools) })
    } catch (error) {
      const { name, message, code, stack } = error
      process.send({ id, error: { name, message, code, stack } })
    }
  }

  // A host must not outlive a test run that crashed.
  const stop = () => process.kill(process.pid, 'SIGTERM')

  ctx.effect(() => {
    process.on('message', answer).on('disconnect', stop)
    process.send({ id: 'ready' })
    return () => process.off('message', answer).off('disconnect', stop)
  })
}
