/** Kills a service in the middle of its writes, again and again, and looks at what is left. */
import assert from 'node:assert/strict'
import { isDeepStrictEqual } from 'node:util'
import { Random } from '../../rig/random.mjs'
import { unwrap } from '../../rig/remote.mjs'
import { cliJson } from './cli.mjs'
import { writeAnswers } from './log-files.mjs'
import { ServiceProcess } from './service-process.mjs'

const WRITERS = 6
const MOST_WRITES_A_ROUND = 200

/** Changes one rating for as long as the service lives, and knows what may be stored afterwards. */
class Writer {
  /** The item as last acknowledged, if there is one. */
  #item
  /** The note of the call that has no reply yet; `undefined` if that call deletes. */
  #unansweredNote

  constructor(target, random) {
    Object.assign(this, { target, random })
  }

  async writeUntilEnded(service, onAcknowledged) {
    try {
      for (;;) {
        this.#item = await this.#change(service)
        onAcknowledged()
      }
    } catch (error) {
      if (error.code !== 'ended') throw error
    }
  }

  /** Says whether the call without a reply was committed. Either is right. */
  async verify(service) {
    const [stored] = await service.items(this.target.sessionId)
    if (isDeepStrictEqual(stored, this.#item)) return false
    assert.equal(
      stored?.note,
      this.#unansweredNote,
      `an acknowledged write to ${this.target.sessionId} is lost`,
    )
    this.#item = stored
    return true
  }

  async #change(service) {
    const request = { ...this.target, ifVersion: this.#item?.version ?? null }
    const deletes = this.#item && this.random.chance(5)
    // Up to several pages, so that a commit can be cut between them.
    this.#unansweredNote = deletes ? undefined : this.random.uuid().repeat(1 + this.random.below(400))
    if (deletes) return void unwrap(await service.call('delete', request))
    return service.rate({ ...request, note: this.#unansweredNote })
  }
}

/**
 * Throws if an acknowledged write is lost or the database is unsound.
 * @returns {Promise<{ acknowledged: number, committedUnanswered: number }>} Counts of writes.
 */
export async function crashRounds(home, { rounds, seed, journalMode }) {
  const random = new Random(seed)
  const writers = Array.from(
    { length: WRITERS },
    (_, index) => new Writer(writeAnswers(home, `session-${index}`, 1)[0], random),
  )
  const counts = { acknowledged: 0, committedUnanswered: 0 }

  let service = await ServiceProcess.start(home, { journalMode })
  try {
    for (let round = 0; round < rounds; round++) {
      const last = counts.acknowledged + 1 + random.below(MOST_WRITES_A_ROUND)
      const doomed = service
      const onAcknowledged = () => ++counts.acknowledged === last && doomed.kill()
      await Promise.all(writers.map((writer) => writer.writeUntilEnded(doomed, onAcknowledged)))
      await doomed.kill()

      service = await ServiceProcess.start(home, { journalMode })
      for (const writer of writers) if (await writer.verify(service)) counts.committedUnanswered++
      assert.deepEqual((await cliJson(home, ['check']))[0].damage, [])
    }
  } finally {
    await service.kill()
  }
  return counts
}
