/** A log that a host wrote, and the things that can happen to its file afterwards. */
import * as fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { logPaths, writeSession } from '../../support/hosts.mjs'

const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd])

export async function pathOfLog(home, sessionId) {
  return (await logPaths(home)).find((path) => basename(dirname(path)) === sessionId)
}

/** Splits a log where its writer could have stopped: between zstd frames, or between plain lines. */
export function recordsOf(bytes) {
  const compressed = bytes.subarray(0, 4).equals(ZSTD_MAGIC)
  const records = []
  for (let start = 0; start < bytes.length; start += records.at(-1).length) {
    const end = compressed ? bytes.indexOf(ZSTD_MAGIC, start + 1) : bytes.indexOf('\n', start) + 1
    records.push(bytes.subarray(start, end > 0 ? end : bytes.length))
  }
  return records
}

/** Has `writer` store a session, and takes its log away for `Log` to put back. */
export async function takeLog(writer, options) {
  const { sessionId, messageIds } = await writeSession(writer, options)
  const path = await pathOfLog(writer.home, sessionId)
  const bytes = fs.readFileSync(path)
  fs.rmSync(dirname(path), { recursive: true })
  return { sessionId, messageIds, bytes, place: path.slice(writer.home.sessions.length) }
}

export class Log {
  #changedAt

  constructor(home, { bytes, place }) {
    this.path = join(home.sessions, place)
    this.folder = dirname(this.path)
    this.trash = join(home.scratch, `trash-${basename(this.folder)}`)
    this.records = recordsOf(bytes)
  }

  /** Starts again with only the first `count` records written. */
  reset(count = this.records.length) {
    this.remove()
    this.unwritten = this.records.slice(count)
    this.overwrite(Buffer.concat(this.records.slice(0, count)))
  }

  remove() {
    for (const folder of [this.folder, this.trash]) fs.rmSync(folder, { recursive: true, force: true })
  }

  read() {
    return fs.existsSync(this.path) ? fs.readFileSync(this.path) : Buffer.alloc(0)
  }

  /** Appends the next `length` bytes of what the host wrote, by default to the end of a record. */
  grow(length = this.unwritten[0]?.length ?? 0) {
    const next = this.unwritten.shift() ?? Buffer.alloc(0)
    if (length < next.length) this.unwritten.unshift(next.subarray(length))
    this.append(next.subarray(0, length))
  }

  append(bytes) {
    this.#change(() => fs.appendFileSync(this.path, bytes))
  }

  /** Keeps the inode. */
  overwrite(bytes) {
    this.#change(() => fs.writeFileSync(this.path, bytes))
  }

  /** Gives the path a new inode. */
  replace(bytes) {
    this.#change(() => {
      fs.writeFileSync(`${this.path}.new`, bytes)
      fs.renameSync(`${this.path}.new`, this.path)
    })
  }

  /** Puts a file of another format beside this one. */
  succeed(format, bytes) {
    const name = basename(this.path).replace(/^session(\.v\d+)?/, `session.v${format}`)
    fs.mkdirSync(this.folder, { recursive: true })
    fs.writeFileSync(join(this.folder, name), bytes)
  }

  moveAwayOrBack() {
    if (!fs.existsSync(this.folder)) return fs.renameSync(this.trash, this.folder)
    fs.rmSync(this.trash, { recursive: true, force: true })
    fs.renameSync(this.folder, this.trash)
  }

  /** File times move in ticks, and neither we nor the host can notice a change within the last one. */
  #change(write) {
    fs.mkdirSync(this.folder, { recursive: true })
    write()
    const changedAt = () => fs.statSync(this.path, { bigint: true }).ctimeNs
    while (changedAt() === this.#changedAt) fs.chmodSync(this.path, 0o600)
    this.#changedAt = changedAt()
  }
}

export function withBitFlipped(bytes, offset, bit = 0) {
  const copy = Buffer.from(bytes)
  copy[offset] ^= 1 << bit
  return copy
}

const noise = (random, length) => Buffer.from(Array.from({ length }, () => random.below(256)))

/** Each takes the log, a `Random`, and the bytes of other logs: some of its id, some of another. */
export const MISHAPS = {
  'a record is appended': (log) => log.grow(),
  'part of a record is appended': (log, random) => log.grow(1 + random.below(40)),
  'a record is appended again': (log, random) => log.append(random.pick(log.records)),
  'noise is appended': (log, random) => log.append(noise(random, random.pick([1, 3, 4, 5, 200]))),
  'zeros are appended': (log, random) => log.append(Buffer.alloc(random.pick([1, 4, 512]))),
  'a damaged record is appended': (log, random) => {
    const next = log.unwritten.shift() ?? log.records.at(-1)
    // A plain line has no checksum, so damage that leaves it a well-formed event cannot be seen on first reading.
    const closingBrace = Math.max(0, next.length - 2)
    const offset = log.path.endsWith('.zstd') ? random.below(next.length) : closingBrace
    log.append(withBitFlipped(next, offset, random.below(8)))
  },
  'it is cut anywhere': (log, random) =>
    log.overwrite(log.read().subarray(0, random.below(log.read().length))),
  'it is cut between records': (log, random) => {
    const records = recordsOf(log.read())
    log.overwrite(Buffer.concat(records.slice(0, random.below(records.length))))
  },
  'a record is dropped': (log, random) => {
    const records = recordsOf(log.read())
    log.overwrite(Buffer.concat(records.toSpliced(random.below(records.length), 1)))
  },
  'a bit flips': (log, random) =>
    log.overwrite(withBitFlipped(log.read(), random.below(log.read().length), random.below(8))),
  'a stretch is zeroed': (log, random) => {
    const [bytes, start] = [log.read(), random.below(log.read().length)]
    log.overwrite(bytes.fill(0, start, Math.min(start + 64, bytes.length)))
  },
  'another log is written over it': (log, random, others) => log.overwrite(random.pick(others)),
  'another log takes its place': (log, random, others) => log.replace(random.pick(others)),
  'a sound copy takes its place': (log) => log.replace(Buffer.concat(log.records)),
  'its folder is moved away, or back': (log) => log.moveAwayOrBack(),
  'a file of a newer format appears': (log, random, others) =>
    log.succeed(random.pick([2, 3, 4, 5, 10]), random.pick([log.read(), Buffer.alloc(0), ...others])),
}
