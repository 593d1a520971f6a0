/** Counts the host's reads of whole logs from the moment that it can make any. */
import { readsOf } from '../../support/host-reads.mjs'

export const inject = ['sessionPersistence']

export function apply(ctx) {
  readsOf(ctx)
}
