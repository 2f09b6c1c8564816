import type { ByteReader } from './byte-reader.ts'
import { headerCutShort, WavError } from './error.ts'

export const MIN_SAMPLE_RATE = 1_000
export const MAX_SAMPLE_RATE = 1_536_000
export const MAX_CHANNELS = 1_024

const EXTENSIBLE = 0xfffe

export interface WavFormat {
  codecTag: number
  channels: number
  sampleRate: number
  bytesPerSecond: number
  /** One sample of every channel, or one compressed block. */
  blockBytes: number
  bitsPerSample: number
  /** The codec's own parameters. */
  extension: ByteReader
}

export function parseFormat(chunk: ByteReader): WavFormat {
  if (chunk.length < 16) throw headerCutShort()
  const channels = chunk.u16(2)
  const sampleRate = chunk.u32(4)
  if (channels < 1 || channels > MAX_CHANNELS) {
    throw new WavError(`The file declares ${channels} channels. Between 1 and ${MAX_CHANNELS} are supported.`)
  }
  if (sampleRate < MIN_SAMPLE_RATE || sampleRate > MAX_SAMPLE_RATE) {
    throw new WavError(
      `The file declares a sample rate of ${sampleRate} Hz. ` +
        `Rates from ${MIN_SAMPLE_RATE} to ${MAX_SAMPLE_RATE} Hz are supported.`,
    )
  }
  return {
    codecTag: chunk.u16(0) === EXTENSIBLE ? subformatTag(chunk) : chunk.u16(0),
    channels,
    sampleRate,
    bytesPerSecond: chunk.u32(8),
    blockBytes: chunk.u16(12),
    bitsPerSample: chunk.u16(14),
    extension: chunk.slice(18),
  }
}

/** The tag opens a GUID. Big-endian writers disagree on whether it takes 16 or 32 bits there. */
function subformatTag(chunk: ByteReader): number {
  if (chunk.length < 28) throw headerCutShort()
  return chunk.u16(24) || chunk.u16(26)
}
