// A frame too large for one message is sent in equal fragments, with no parity: that would take longer than the mix.
import { CHUNK_HEADER_BYTES, createChunk, readChunkHeader } from './chunk-header.ts'
import { PROTOCOL_VERSION } from './encoding.ts'
import { LIMITS } from './limits.ts'

const FRAGMENT_MARK = 0xc0 | PROTOCOL_VERSION

export function fragmentCount(frameBytes: number): number {
  if (frameBytes <= LIMITS.frameBytes) return 1
  return Math.ceil(frameBytes / (LIMITS.frameBytes - CHUNK_HEADER_BYTES))
}

function rangeOf(index: number, frameBytes: number): [start: number, end: number] {
  const fragmentBytes = Math.ceil(frameBytes / fragmentCount(frameBytes))
  return [index * fragmentBytes, Math.min(frameBytes, (index + 1) * fragmentBytes)]
}

export function isFragment(bytes: Uint8Array): boolean {
  return bytes[0] === FRAGMENT_MARK
}

export function toFragments(frame: Uint8Array, sequence: number): Uint8Array<ArrayBuffer>[] {
  return Array.from({ length: fragmentCount(frame.length) }, (_, index) => {
    const body = frame.subarray(...rangeOf(index, frame.length))
    const fragment = createChunk(FRAGMENT_MARK, { index, sequence, frameBytes: frame.length }, body.length)
    fragment.set(body, CHUNK_HEADER_BYTES)
    return fragment
  })
}

/** Joins fragments. It stores only bytes that have arrived, so claiming a large frame costs it no memory. */
export class FragmentReassembler {
  /** By sequence number, oldest first. A frame's fragments are released once it is complete. */
  readonly #frames = new Map<number, { frameBytes: number; fragments: Map<number, Uint8Array> | undefined }>()

  /** Returns unchanged anything but a well-formed fragment, of a frame of one of `onlySizes` if those are given. */
  receive(bytes: Uint8Array, onlySizes?: readonly number[]): Uint8Array | undefined {
    if (!isFragment(bytes) || bytes.length <= CHUNK_HEADER_BYTES) return bytes
    const { index, sequence, frameBytes } = readChunkHeader(bytes)
    const count = fragmentCount(frameBytes)
    if (onlySizes?.includes(frameBytes) === false || frameBytes > LIMITS.splitFrameBytes || count === 1)
      return bytes
    const [start, end] = rangeOf(index, frameBytes)
    if (bytes.length !== CHUNK_HEADER_BYTES + end - start) return bytes

    const pending = this.#frames.get(sequence) ?? { frameBytes, fragments: new Map<number, Uint8Array>() }
    if (pending.frameBytes !== frameBytes) return bytes
    if (this.#frames.set(sequence, pending).size > LIMITS.splitFrames)
      this.#frames.delete(this.#frames.keys().next().value!)
    const { fragments } = pending
    if (!fragments || fragments.set(index, bytes.subarray(CHUNK_HEADER_BYTES)).size < count) return undefined
    pending.fragments = undefined
    const frame = new Uint8Array(frameBytes)
    for (const [i, body] of fragments) frame.set(body, rangeOf(i, frameBytes)[0])
    return frame
  }
}
