/** Copies of a log with some text replaced. It runs inside the host, which knows where a log belongs. */
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib'

const WITH_CHECKSUM = { params: { [constants.ZSTD_c_checksumFlag]: 1 } }

/** The length of the frame that `bytes` begins with (RFC 8878, 3.1.1). Not every Node's zlib stops there. */
function frameLength(bytes) {
  const descriptor = bytes[4]
  const singleSegment = (descriptor >> 5) & 1
  const [dictionaryId, contentSize] = [
    [0, 1, 2, 4][descriptor & 3],
    [singleSegment, 2, 4, 8][descriptor >> 6],
  ]
  let length = 5 + (1 - singleSegment) + dictionaryId + contentSize
  for (let isLast = false; !isLast;) {
    const block = bytes.readUIntLE(length, 3)
    const isRun = ((block >> 1) & 3) === 1
    length += 3 + (isRun ? 1 : block >> 3)
    isLast = (block & 1) === 1
  }
  return length + (descriptor & 4 ? 4 : 0)
}

/** The frames of a log, up to the last that a clone changes, and then the rest undecoded. */
function* piecesOf(log, onlyHeaderChanges) {
  for (let rest = log; rest.length > 0;) {
    const bytes = rest.subarray(0, frameLength(rest))
    yield { bytes, text: zstdDecompressSync(bytes).toString() }
    rest = rest.subarray(bytes.length)
    if (onlyHeaderChanges) return yield { bytes: rest, text: '' }
  }
}

function rewrite({ bytes, text }, replacements) {
  const changed = Object.entries(replacements).reduce((result, pair) => result.replaceAll(...pair), text)
  return changed === text ? bytes : zstdCompressSync(changed, WITH_CHECKSUM)
}

export async function store(ctx, { original, clones }) {
  const onlyHeaderChanges = clones.every(({ replacements }) => !replacements)
  const pieces = [...piecesOf(await readFile(original.path), onlyHeaderChanges)]
  const stored = []
  for (const { sessionId, cwd, replacements } of clones) {
    const changes = { [original.sessionId]: sessionId, [original.cwd]: cwd, ...replacements }
    const { path } = ctx.sessionPersistence.locate({ id: sessionId, cwd })
    await mkdir(dirname(path), { recursive: true })
    // Synced first and named last: no timed commit pays for this write, and nothing reads the log early.
    const bytes = Buffer.concat(pieces.map((piece) => rewrite(piece, changes)))
    await writeFile(`${path}.draft`, bytes, { flush: true })
    await rename(`${path}.draft`, path)
    stored.push({ sessionId, path })
  }
  return stored
}
