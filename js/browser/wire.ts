/** The types that cross between the host and the page. */
export type * from '../api/types'
export type * from '../plugin/remote-api'
