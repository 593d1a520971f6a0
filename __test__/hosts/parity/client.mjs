import { isDeepStrictEqual } from 'node:util'
import { CATEGORIES } from '../../support/hosts.mjs'

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g
const UNKNOWN_VERSION = '00000000-0000-4000-8000-000000000000'

const MAX_NOTE_BYTES = 8192
const GOOD_NOTES = [
  'Good.',
  'Wrong file.',
  ' untrimmed\n',
  '很好 🙂',
  '\0',
  'a\0b',
  '\u0085',
  '\u200b',
  '\ufeffa',
  '{"type":"turn/end"}\n',
  'a'.repeat(MAX_NOTE_BYTES),
  'é'.repeat(MAX_NOTE_BYTES / 2),
]
const BAD_NOTES = [
  '',
  ' ',
  '\ufeff',
  '\u3000\u00a0\u2028',
  ' '.repeat(MAX_NOTE_BYTES + 1),
  'a'.repeat(MAX_NOTE_BYTES + 1),
  '长'.repeat(2731),
  '\ud800'.repeat(2731),
]

const BAD_SESSION_IDS = [
  { sessionId: undefined },
  { sessionId: 7 },
  { sessionId: null },
  { sessionId: ['cold'] },
]
const BAD_TARGETS = [
  ...BAD_SESSION_IDS,
  { messageId: undefined },
  { messageId: {} },
  { ifVersion: undefined },
  { ifVersion: 1 },
]
const MALFORMED = {
  list: BAD_SESSION_IDS,
  put: [
    ...BAD_TARGETS,
    { rating: 'meh' },
    { rating: 'Positive' },
    { rating: undefined },
    { note: null },
    { note: 5 },
  ],
  delete: [...BAD_TARGETS, { ifVersion: null }],
}

/** Stock 0.1.5 stores a malformed put, after which every call on that session fails. */
export const checksRequests = (generation) => generation !== '0.1.5'

/**
 * Sends seeded requests, good and bad, and keeps a transcript in which nothing random is left.
 * Its choices depend only on the seed and on earlier answers, so equal services give equal transcripts.
 */
export class Client {
  transcript = []
  #host
  #random
  #aliases = new Map()
  /** For each rated message, the items that this client was given, latest last. */
  #seen = new Map()
  /** The times first given with each version. */
  #times = new Map()

  constructor(host, random) {
    this.#host = host
    this.#random = random
  }

  async sendRandom(session) {
    const random = this.#random
    const method = random.pick(['list', 'list', 'put', 'put', 'put', 'put', 'put', 'put', 'delete', 'delete'])
    const request = this.#wellFormed(method, session)
    if (random.chance(3)) request.unknownField = true
    if (!checksRequests(this.#host.generation)) return this.send(session, method, request)
    if (random.chance(6)) Object.assign(request, random.pick(MALFORMED[method]))
    await this.send(session, method, random.chance(1) ? random.pick([null, 'text', []]) : request)
  }

  async send({ kind }, method, request) {
    const { ok, value, error } = await this.#host.remote.send(`messageFeedback/${method}`, request)
    if (ok && value.ok && method === 'put') this.#history(request).push(value.value)
    // A fault's wording is each plugin's own.
    const answer = ok ? value : { fault: error.code }
    const text = JSON.stringify({ kind, method, request, answer }, (_, field) => this.#withoutTimes(field))
    this.transcript.push(JSON.parse(text.replaceAll(UUID, (uuid) => this.#alias(uuid))))
  }

  #wellFormed(method, { sessionId, messageIds }) {
    const random = this.#random
    if (method === 'list') return { sessionId }

    const messageId = random.chance(5) ? random.pick(['no-such-message', '']) : random.pick(messageIds)
    const history = this.#history({ sessionId, messageId })
    const latest = history.at(-1)
    const stale = random.pick([UNKNOWN_VERSION, 'not-a-uuid', '', ...history.map(({ version }) => version)])
    const useLatest = random.chance(70)
    if (method === 'delete')
      return { sessionId, messageId, ifVersion: (useLatest && latest?.version) || stale }

    const ifVersion = useLatest ? (latest?.version ?? null) : random.pick([null, null, stale])
    const { rating, note, category } = latest && random.chance(20) ? latest : this.#opinion()
    return { sessionId, messageId, rating, note, category, ifVersion }
  }

  #opinion() {
    const random = this.#random
    const notes = random.chance(20) ? BAD_NOTES : GOOD_NOTES
    const { generation } = this.#host
    // Stock 0.1 drops a category and we keep it.
    const hasCategory = random.chance(30) && generation !== '0.1'
    const wrong = checksRequests(generation) ? ['no-such-category'] : []
    return {
      rating: random.pick(['positive', 'negative']),
      note: random.chance(60) ? random.pick(notes) : undefined,
      category: hasCategory ? random.pick([...CATEGORIES, ...wrong]) : undefined,
    }
  }

  #history({ sessionId, messageId }) {
    return remembered(this.#seen, JSON.stringify([sessionId, messageId]), [])
  }

  #alias(uuid) {
    return remembered(this.#aliases, uuid, `<uuid ${this.#aliases.size}>`)
  }

  /** Puts in place of an item's times what must be true of them. */
  #withoutTimes(field) {
    if (field?.createdAt === undefined) return field
    const { createdAt, updatedAt, ...item } = field
    return {
      ...item,
      timesInOrder: Number.isSafeInteger(createdAt) && createdAt <= updatedAt && updatedAt <= Date.now(),
      timesKept: isDeepStrictEqual(remembered(this.#times, item.version, [createdAt, updatedAt]), [
        createdAt,
        updatedAt,
      ]),
    }
  }
}

function remembered(map, key, initial) {
  if (!map.has(key)) map.set(key, initial)
  return map.get(key)
}
