/** The rig, with each resource tied to the test that asked for it. */
import { onTestFailed, onTestFinished } from 'vitest'
import { Home, Host, launchBrowser, startCollector } from '../../rig/index.mjs'

export * from '../../rig/index.mjs'

/** `Host.start` for one test. If the test fails, what the host printed is shown. */
export async function hostForTest(generation, options) {
  const host = await Host.start(generation, options)
  onTestFailed(() => console.error(`dsh ${generation} printed:\n${host.output}`))
  onTestFinished(() => host.dispose())
  return host
}

/** `Home.create` for one test, to prepare before a host boots or to share between hosts. */
export async function homeForTest(generation, options) {
  const home = await Home.create(generation, options)
  onTestFinished(() => home.remove())
  return home
}

/** `launchBrowser` for one test. */
export async function browserForTest() {
  const browser = await launchBrowser()
  onTestFinished(() => browser.close())
  return browser
}

/** `startCollector` for one test. */
export async function collectorForTest() {
  const collector = await startCollector()
  onTestFinished(() => collector.close())
  return collector
}
