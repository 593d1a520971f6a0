/** `node load-package.mjs [PACKAGE DATABASE]`: what the plugin does at start-up, or without arguments nothing. */
import { createRequire } from 'node:module'

const [installedPackage, path] = process.argv.slice(2)
if (installedPackage) {
  const { MessageFeedbackService } = createRequire(import.meta.url)(installedPackage)
  const unused = async () => null
  const host = { locate: unused, flush: unused, read: unused }
  await new MessageFeedbackService({ path, maxNoteBytes: 8192, host }).close()
}
