/**
 * The 0.2 wheel lacks a package from which its workspace controller imports one error class, and the
 * web app does not load without that controller. This plugin supplies the class and mounts it again.
 */
import { registerHooks } from 'node:module'

const CONTROLLER = '@deepseek-ai/dsh-api-workspace-controller'
const MISSING = '@deepseek-ai/dsh-host-directory-picker'
const STAND_IN = 'data:text/javascript,export class DirectoryPickerError extends Error {}'

export const inject = ['loader']

export async function apply(ctx) {
  const hooks = registerHooks({
    resolve: (specifier, context, next) =>
      specifier === MISSING && context.parentURL?.includes(CONTROLLER)
        ? { url: STAND_IN, shortCircuit: true }
        : next(specifier, context),
  })
  try {
    await ctx.loader.create({ name: CONTROLLER })
  } finally {
    hooks.deregister()
  }
}
