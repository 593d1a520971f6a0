/** `npm start [-- --host 0.2]`: the package in a real dsh, on a scratch home with a mock model. */
import { parseArgs } from 'node:util'
import { installAndBuild } from './steps.mjs'

const { values } = parseArgs({ options: { host: { type: 'string', default: '0.1' } } })

installAndBuild()
const { Host, startModel } = await import('../rig/index.mjs')
const { holdSampleConversation, STANDING_REPLY } = await import('./sample-conversation.mjs')
const { addSampleRatings } = await import('./sample-ratings.mjs')

// Ctrl-C arrives twice, from the terminal and from npm, and the second must not cut the clean-up short.
const interrupted = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve))

const model = await startModel({ fallback: () => STANDING_REPLY })
const host = await Host.start(values.host, { model })
try {
  await addSampleRatings(host)
  await holdSampleConversation(host)
  console.log(`
dsh ${values.host} is running with dsh-local-feedback. Rate an answer in a sample conversation, or open Ratings in the sidebar:

  ${host.url}

To try the command line on these samples, in another terminal:

  cd '${host.home.workspace}'
  alias dsh-local-feedback="DSH_HOME='${host.home.path}' '${host.home.profile}/node_modules/.bin/dsh-local-feedback'"

Ctrl-C stops the host and removes its scratch home.`)
  await interrupted
} finally {
  await host.dispose()
  await model.close()
}
