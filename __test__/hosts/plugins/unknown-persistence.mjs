/** Session storage as a later dsh might have it: enough to boot on, with neither known way to read a log. */
export function apply(ctx) {
  ctx.provide('sessionPersistence', { list: async () => [] })
}
