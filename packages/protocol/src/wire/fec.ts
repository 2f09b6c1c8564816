// Forward error correction. Under packet loss, one SCTP connection cannot carry a downlink. So a frame is cut
// into shards of one packet each, parity shards are added, and all are spread over several connections, which
// are called lanes.
import { CHUNK_HEADER_BYTES, createChunk, readChunkHeader } from './chunk-header.ts'
import { PROTOCOL_VERSION } from './encoding.ts'
import { fragmentCount, FragmentReassembler, isFragment, toFragments } from './fragments.ts'
import { FRAME_HEADER_BYTES, SIDE_FRAME_BODY_BYTES } from './frames.ts'
import { LIMITS } from './limits.ts'
import { restoreData, writeParity } from './reed-solomon.ts'

const SHARD_MARK = 0x80 | PROTOCOL_VERSION
/** With its headers, this fits the smallest packet that WebRTC counts on. */
const MAX_SHARD_BYTES = 1100
const SIDE_FRAME_BYTES = FRAME_HEADER_BYTES + SIDE_FRAME_BODY_BYTES
const FRAMES_KEPT = 16

function shardingOf(frameBytes: number): { data: number; all: number; shardBytes: number } {
  const data = Math.ceil(frameBytes / MAX_SHARD_BYTES)
  return { data, all: data + Math.max(3, Math.ceil(data / 3)), shardBytes: Math.ceil(frameBytes / data) }
}

/** A lane for each shard, so that one whose congestion control has stalled costs a frame only one. */
export function lanesFor(frameBytes: number): number {
  return Math.min(LIMITS.lanes, shardingOf(frameBytes).all)
}

/** Larger frames, such as any classic suite's, would overload even all the lanes under loss. */
export const MAX_STRIPED_BYTES = 24 * 1024

export function lanesHelp(frameBytes: number): boolean {
  return frameBytes <= MAX_STRIPED_BYTES
}

export function isShard(bytes: Uint8Array): boolean {
  return bytes[0] === SHARD_MARK
}

export type Lane = (bytes: Uint8Array<ArrayBuffer>) => void

/** Cuts frames into data and parity shards. With one lane it sends them whole or in fragments. */
export class FecEncoder {
  #sequence = 0

  /** Returns the number of bytes sent. */
  send(frame: Uint8Array<ArrayBuffer>, lanes: readonly Lane[]): number {
    if (fragmentCount(frame.length) > 1) return this.#sendFragments(frame, lanes[0])
    if (lanes.length <= 1) {
      lanes[0]?.(frame)
      return frame.length * lanes.length
    }
    const { data, all, shardBytes } = shardingOf(frame.length)
    const dataShards = Array.from({ length: data }, (_, i) =>
      frame.subarray(i * shardBytes, (i + 1) * shardBytes),
    )
    this.#sequence = (this.#sequence + 1) & 0xffff
    for (let index = 0; index < all; index++) {
      const header = { index, sequence: this.#sequence, frameBytes: frame.length }
      const shard = createChunk(SHARD_MARK, header, shardBytes)
      if (index < data) shard.set(dataShards[index]!, CHUNK_HEADER_BYTES)
      else writeParity(dataShards, index, shard.subarray(CHUNK_HEADER_BYTES))
      lanes[(this.#sequence * all + index) % lanes.length]!(shard)
    }
    return all * (CHUNK_HEADER_BYTES + shardBytes)
  }

  #sendFragments(frame: Uint8Array, lane: Lane | undefined): number {
    if (!lane) return 0
    this.#sequence = (this.#sequence + 1) & 0xffff
    const fragments = toFragments(frame, this.#sequence)
    for (const fragment of fragments) lane(fragment)
    return fragments.reduce((sum, { length }) => sum + length, 0)
  }
}

interface PendingFrame {
  frameBytes: number
  /** Released once the frame is complete. */
  shards: Map<number, Uint8Array> | undefined
  outstanding: number
}

/** Rebuilds frames from shards or fragments. It returns each frame once, as soon as enough has arrived. */
export class FecDecoder {
  readonly #frames = new Map<number, PendingFrame>()
  readonly #reassembler = new FragmentReassembler()
  #damaged = false

  /** Whether, since the last call, a frame still lacked a shard when the next frame began. */
  takeDamage(): boolean {
    const damaged = this.#damaged
    this.#damaged = false
    return damaged
  }

  /**
   * Anything but a well-formed shard or fragment is returned unchanged, for the frame's own checks to refuse.
   * Decoding is slow, so a server passes `onlySizes`: then only frames of those sizes, and side frames, are
   * decoded. The decoder may keep `bytes` and write over them.
   */
  receive(bytes: Uint8Array, onlySizes?: readonly number[]): Uint8Array | undefined {
    if (isFragment(bytes)) return this.#reassembler.receive(bytes, onlySizes)
    if (!isShard(bytes) || bytes.length <= CHUNK_HEADER_BYTES) return bytes
    const { index, sequence, frameBytes } = readChunkHeader(bytes)
    const expected =
      frameBytes === SIDE_FRAME_BYTES || (onlySizes?.includes(frameBytes) && lanesHelp(frameBytes))
    if (onlySizes && !expected) return bytes
    const { data, all, shardBytes } = shardingOf(frameBytes)
    if (frameBytes > LIMITS.frameBytes || index >= all || bytes.length !== CHUNK_HEADER_BYTES + shardBytes)
      return bytes

    const pending = this.#frames.get(sequence) ?? this.#begin(sequence, frameBytes, all)
    if (pending.frameBytes !== frameBytes) return bytes
    pending.outstanding--
    const { shards } = pending
    if (!shards || shards.set(index, bytes.subarray(CHUNK_HEADER_BYTES)).size < data) return undefined
    pending.shards = undefined
    const frame = new Uint8Array(data * shardBytes)
    restoreData(shards, data).forEach((shard, i) => frame.set(shard, i * shardBytes))
    return frame.subarray(0, frameBytes)
  }

  #begin(sequence: number, frameBytes: number, all: number): PendingFrame {
    // Side frames leave together with the meeting's, so only frames of the same size show a loss.
    const before = [...this.#frames.values()].findLast((other) => other.frameBytes === frameBytes)
    this.#damaged ||= (before?.outstanding ?? 0) > 0
    const pending = { frameBytes, shards: new Map(), outstanding: all }
    this.#frames.set(sequence, pending)
    if (this.#frames.size > FRAMES_KEPT) this.#frames.delete(this.#frames.keys().next().value!)
    return pending
  }
}
