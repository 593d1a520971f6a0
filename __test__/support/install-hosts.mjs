import { chromium, firefox, GENERATIONS, installRelease } from '../../rig/index.mjs'

/** Downloads everything before the first test, whose time limit would otherwise have to cover it. */
export async function setup() {
  await Promise.all([chromium().then(firefox), ...GENERATIONS.map(installRelease)])
}
