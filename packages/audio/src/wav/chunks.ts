import type { ByteReader } from './byte-reader.ts'
import { headerCutShort, noAudioData, WavError } from './error.ts'

const CHUNK_HEADER_BYTES = 8
const SEE_DS64 = 0xffff_ffff
/** Tags and padding that are appended without a chunk header are rarely longer than this. */
const HARMLESS_TRAILER_BYTES = 1024

export interface WavChunks {
  format: ByteReader
  data: ByteReader
  /** From the `fact` chunk, which says how much of the last compressed block is audio. */
  frameCount: number | undefined
  warnings: string[]
}

export function findChunks(file: ByteReader): WavChunks {
  let format: ByteReader | undefined
  let data: ByteReader | undefined
  let frameCount: number | undefined
  let ds64DataLength: number | undefined
  const warnings: string[] = []

  let at = 0
  while (at + CHUNK_HEADER_BYTES <= file.length && !(format && data)) {
    const id = file.text(at, 4)
    const rest = file.slice(at + CHUNK_HEADER_BYTES)
    let length = file.u32(at + 4)

    if (id === 'data') {
      if (length === SEE_DS64) length = ds64DataLength ?? length
      if (isPlaceholder(length, rest)) length = rest.length
      data = rest.slice(0, length)
      warnings.push(...lengthWarnings(length, rest))
    } else if (length > rest.length) {
      throw isChunkId(id) ? headerCutShort() : new WavError('The WAV header is damaged.')
    } else if (id === 'fmt ') {
      format = rest.slice(0, length)
    } else if (id === 'fact' && length >= 4) {
      frameCount = rest.u32(0)
    } else if (id === 'ds64' && length >= 16) {
      ds64DataLength = rest.u64(8)
    }
    at += CHUNK_HEADER_BYTES + paddedLength(length, rest)
  }

  if (format && data) return { format, data, frameCount, warnings }
  if (data) throw new WavError('The WAV file does not say what format its audio is in.')
  throw format && at >= file.length ? noAudioData() : headerCutShort()
}

/** A program that writes to a pipe cannot fill in the length later. It leaves zero, or about 2 or 4 GiB. */
function isPlaceholder(length: number, rest: ByteReader): boolean {
  if (length === 0) return !startsWithChunk(rest)
  const isJustBelow = (limit: number): boolean => length <= limit && length >= limit - 2 ** 17
  return length > rest.length && [2 ** 31, 2 ** 32, 2 ** 63, 2 ** 64].some(isJustBelow)
}

function lengthWarnings(length: number, rest: ByteReader): string[] {
  if (length > rest.length) {
    return [
      `The file is cut short: it holds ${rest.length} of the ${length} bytes of audio that it declares.`,
    ]
  }
  const trailer = rest.slice(paddedLength(length, rest))
  if (trailer.length > HARMLESS_TRAILER_BYTES && !startsWithChunk(trailer) && trailer.text(0, 3) !== 'ID3') {
    return [`The ${trailer.length} bytes after the declared end of the audio were ignored.`]
  }
  return []
}

/** A chunk of odd length should be followed by a pad byte, but some writers leave it out. */
function paddedLength(length: number, rest: ByteReader): number {
  if (length % 2 === 0) return length
  const padIsMissing = rest.text(length, 4) === 'data' || startsWithChunk(rest.slice(length))
  return padIsMissing ? length : length + 1
}

function startsWithChunk(bytes: ByteReader): boolean {
  return (
    bytes.length >= CHUNK_HEADER_BYTES &&
    isChunkId(bytes.text(0, 4)) &&
    bytes.u32(4) <= bytes.length - CHUNK_HEADER_BYTES
  )
}

function isChunkId(text: string): boolean {
  return /^\w[ -~]{3}$/.test(text)
}
