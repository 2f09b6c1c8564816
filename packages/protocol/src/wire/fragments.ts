// A classic suite's frame can be larger than one message on a data channel. It then goes in parts of equal size,
// with no parity, which at these sizes would cost more than the mixing.
import { PROTOCOL_VERSION, viewOf } from './encoding.ts'
import { LIMITS } from './limits.ts'

const PART_MARK = 0xc0 | PROTOCOL_VERSION
const HEADER_BYTES = 8

/** How many messages a frame of this size takes on one lane. */
export function fragmentCount(frameBytes: number): number {
  return frameBytes <= LIMITS.frameBytes ? 1 : Math.ceil(frameBytes / (LIMITS.frameBytes - HEADER_BYTES))
}

function rangeOf(index: number, frameBytes: number): [start: number, end: number] {
  const partBytes = Math.ceil(frameBytes / fragmentCount(frameBytes))
  return [index * partBytes, Math.min(frameBytes, (index + 1) * partBytes)]
}

export function isFragment(bytes: Uint8Array): boolean {
  return bytes[0] === PART_MARK
}

export function toFragments(frame: Uint8Array, sequence: number): Uint8Array<ArrayBuffer>[] {
  return Array.from({ length: fragmentCount(frame.length) }, (_, index) => {
    const share = frame.subarray(...rangeOf(index, frame.length))
    const part = new Uint8Array(HEADER_BYTES + share.length)
    part[0] = PART_MARK
    part[1] = index
    viewOf(part).setUint16(2, sequence)
    viewOf(part).setUint32(4, frame.length)
    part.set(share, HEADER_BYTES)
    return part
  })
}

/** Puts parts together. It holds only bytes that have arrived, so a part that claims a large frame costs nothing. */
export class FragmentReassembler {
  /** By sequence number, the oldest first. The parts are let go once the frame is whole. */
  readonly #frames = new Map<number, { frameBytes: number; parts: Map<number, Uint8Array> | undefined }>()

  /** Whatever is not a well-formed part, of a frame of `onlyBytes` if that is given, comes back as it is. */
  receive(bytes: Uint8Array, onlyBytes?: number): Uint8Array | undefined {
    if (!isFragment(bytes) || bytes.length <= HEADER_BYTES) return bytes
    const [index, sequence, frameBytes] = [bytes[1]!, viewOf(bytes).getUint16(2), viewOf(bytes).getUint32(4)]
    const count = fragmentCount(frameBytes)
    if (frameBytes !== (onlyBytes ?? frameBytes) || frameBytes > LIMITS.splitFrameBytes || count === 1)
      return bytes
    const [start, end] = rangeOf(index, frameBytes)
    if (bytes.length !== HEADER_BYTES + end - start) return bytes

    const joining = this.#frames.get(sequence) ?? { frameBytes, parts: new Map<number, Uint8Array>() }
    if (joining.frameBytes !== frameBytes) return bytes
    if (this.#frames.set(sequence, joining).size > LIMITS.splitFrames)
      this.#frames.delete(this.#frames.keys().next().value!)
    const { parts } = joining
    if (!parts || parts.set(index, bytes.subarray(HEADER_BYTES)).size < count) return undefined
    joining.parts = undefined
    const frame = new Uint8Array(frameBytes)
    for (const [i, share] of parts) frame.set(share, rangeOf(i, frameBytes)[0])
    return frame
  }
}
