/** The browser's model against the real service, over a network that delays, reorders and loses calls. */
import { setImmediate as settle } from 'node:timers/promises'
import * as fc from 'fast-check'
import { assert, expect, test } from 'vitest'
import { Answers } from '../../js/browser/model/answers.ts'
import { Conversation } from '../../js/browser/model/conversation.ts'
import { Listing } from '../../js/browser/model/listing.ts'
import { stubBrowser } from '../support/browser-globals.mjs'
import { serviceForTest } from '../support/service.mjs'

/** One answer, with a tab that shows it in its conversation and on the page, and another writer. */
class World {
  /** The calls on their way. One that has a `reply` is on its way back. */
  calls = []
  /** The last note typed, until it has been stored, cancelled, or removed with its rating. */
  owed
  /** What the database holds now, and everything that it has held. */
  stored
  held = []
  /** The notes that the tab has put before the user, or that the user typed. */
  seen = new Set([undefined])
  notes = 0

  constructor(service, session) {
    this.service = service
    this.target = { sessionId: session.id, messageId: session.addTurn() }
    this.reload()
  }

  reload() {
    const { service, target } = this
    // What the old page had sent may still arrive, but nobody hears the replies.
    for (const call of this.calls) call.resolve = call.reject = () => {}
    const overTheNetwork = (object, names) => {
      const method = (name) => (request) =>
        new Promise((resolve, reject) =>
          this.calls.push({ send: () => object[name](request), resolve, reject }),
        )
      return Object.fromEntries(names.map((name) => [name, method(name)]))
    }
    const remotes = {
      messageFeedback: overTheNetwork(service, ['list']),
      localFeedback: overTheNetwork(service.ratings, [
        'list',
        'exchanges',
        'record',
        'rate',
        'delete',
        'undelete',
      ]),
    }
    const answers = new Answers(remotes, () => this.refresh())
    this.answer = answers.of(target)
    this.conversation = new Conversation(target.sessionId, remotes, answers)
    this.listing = new Listing({ session: target.sessionId }, remotes, answers, () => {})
    this.conversation.show(target.messageId)
    this.listing.view()
  }

  get shown() {
    return this.answer.getSnapshot()
  }

  refresh() {
    this.conversation.refresh()
    this.listing.refresh()
  }

  filter(rating) {
    this.listing.search({ session: this.target.sessionId, rating })
  }

  click(rating) {
    if (this.owed && this.shown.opinion?.rating === rating) this.owed.removing = true
    void this.answer.toggle(rating)
  }

  type() {
    const { draft, opinion, saving } = this.shown
    if (saving || !(draft ?? opinion)) return
    this.owed = { note: `typed ${++this.notes}` }
    this.seen.add(this.owed.note)
    this.answer.type({ note: this.owed.note })
  }

  save() {
    void this.answer.save()
  }

  cancel() {
    if (!this.shown.saving) this.owed = undefined
    this.answer.discard()
  }

  async elsewhere(change, rating) {
    const request = { ...this.target, ifVersion: this.stored?.version ?? null }
    const note = change === 'note' ? `theirs ${++this.notes}` : this.stored?.note
    if (change !== 'remove') await this.service.put({ ...request, rating, note })
    else if (this.stored) await this.service.delete(request)
    await this.#look()
  }

  /** Takes one call a step further: to the host, or back to the tab. */
  async carry(choice = 0) {
    const call = this.calls[choice % this.calls.length]
    if (!call) return
    if (call.reply) return this.calls.splice(this.calls.indexOf(call), 1)[0].resolve(call.reply)
    const before = this.stored?.note
    call.reply = await call.send()
    await this.#look()
    if (this.stored?.note !== before) assert(this.seen.has(before), 'only a note that was shown is replaced')
  }

  lose(choice) {
    this.calls.splice(choice % this.calls.length, 1)[0]?.reject(new TypeError('Failed to fetch'))
  }

  async quieten() {
    while (await settle(true).then(() => this.calls.length > 0)) await this.carry()
  }

  async #look() {
    ;[this.stored] = (await this.service.list({ sessionId: this.target.sessionId })).value.items
    if (this.stored) this.held.push(essence(this.stored))
    if (this.stored ? this.stored.note === this.owed?.note : this.owed?.removing) this.owed = undefined
  }

  expectNothingLostOrFalse() {
    const { owed } = this
    const { opinion, pending, draft, conflict } = this.shown
    this.seen.add(opinion?.note).add(conflict?.note)

    if (owed) assert.equal(draft?.note, owed.note, 'what was typed is still there')
    if (opinion && !pending) assert.deepInclude(this.held, essence(opinion), 'what shows as saved was saved')
  }
}

const essence = (item) => item && { version: item.version, rating: item.rating, note: item.note }

const rating = fc.constantFrom('positive', 'negative')
const step = (weight, name, ...args) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...args) })
const steps = fc.array(
  fc.oneof(
    step(12, 'carry', fc.nat(5)),
    step(3, 'quieten'),
    step(3, 'lose', fc.nat(5)),
    step(4, 'click', rating),
    step(4, 'type'),
    step(3, 'save'),
    step(1, 'cancel'),
    step(1, 'reload'),
    step(2, 'refresh'),
    step(1, 'filter', rating),
    step(3, 'elsewhere', fc.constantFrom('note', 'thumb', 'remove'), rating),
  ),
  { maxLength: 80, size: 'max' },
)

test('no typed text is lost, no unseen note is replaced, and nothing unsaved shows as saved', async () => {
  const { service, host } = serviceForTest()
  stubBrowser()

  const holds = fc.property(steps, async (script) => {
    const world = new World(service, host.createSession())
    for (const [name, ...args] of script) {
      await world[name](...args)
      await settle()
      world.expectNothingLostOrFalse()
    }
    await world.quieten()
    world.refresh()
    await world.quieten()

    world.expectNothingLostOrFalse()
    expect(world.shown.pending).toBeUndefined()
    expect(essence(world.shown.opinion)).toEqual(essence(world.stored))
  })
  await fc.assert(holds, { seed: 14, numRuns: 150 })
}, 120_000)
