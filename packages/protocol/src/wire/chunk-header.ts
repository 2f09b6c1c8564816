// The header of a shard and of a fragment, which are the two ways to send a frame in several messages.
import { viewOf } from './encoding.ts'

export const CHUNK_HEADER_BYTES = 8

interface ChunkHeader {
  index: number
  /** Counts the sender's frames, modulo 2^16. */
  sequence: number
  frameBytes: number
}

/** Its body is zeros. */
export function createChunk(mark: number, header: ChunkHeader, bodyBytes: number): Uint8Array<ArrayBuffer> {
  const chunk = new Uint8Array(CHUNK_HEADER_BYTES + bodyBytes)
  chunk[0] = mark
  chunk[1] = header.index
  viewOf(chunk).setUint16(2, header.sequence)
  viewOf(chunk).setUint32(4, header.frameBytes)
  return chunk
}

export function readChunkHeader(chunk: Uint8Array): ChunkHeader {
  return { index: chunk[1]!, sequence: viewOf(chunk).getUint16(2), frameBytes: viewOf(chunk).getUint32(4) }
}
