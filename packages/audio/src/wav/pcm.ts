import type { ByteReader } from './byte-reader.ts'
import type { WavChunks } from './chunks.ts'
import { WavError } from './error.ts'
import type { WavFormat } from './format.ts'

export function decodeInteger({ data }: WavChunks, format: WavFormat): Float32Array {
  if (format.bitsPerSample < 1 || format.bitsPerSample > 64) throw unsupportedDepth(format, 'integer')
  const width = containerWidth(format)
  if (width === 1) return mixDown(data, format, 1, (at) => (data.u8(at) - 128) / 128)

  // Samples belong at the top of their container, so its width alone sets the scale.
  const used = format.bitsPerSample === 24 && width === 4 && usesLowestByte(data) ? 3 : width
  const fullScale = 2 ** (8 * used - 1)
  return mixDown(data, format, width, (at) => data.int(at, used) / fullScale)
}

export function decodeFloat({ data, warnings }: WavChunks, format: WavFormat): Float32Array {
  if (format.bitsPerSample !== 32 && format.bitsPerSample !== 64) throw unsupportedDepth(format, 'float')
  const width = format.bitsPerSample / 8
  let invalid = 0
  const samples = mixDown(data, format, width, (at) => {
    const value = width === 4 ? data.f32(at) : data.f64(at)
    if (Number.isFinite(Math.fround(value))) return value
    invalid++
    return 0
  })
  if (invalid > 0) warnings.push(`Samples that were NaN or infinite became silence (${invalid} in all).`)
  return samples
}

/** ITU-T G.711, table 2. */
export function decodeMuLaw({ data }: WavChunks, format: WavFormat): Float32Array {
  return mixDown(data, format, 1, (at) => {
    const code = ~data.u8(at)
    const magnitude = ((((code & 0x0f) << 3) + 0x84) << ((code >> 4) & 7)) - 0x84
    return (code & 0x80 ? -magnitude : magnitude) / 32768
  })
}

/** ITU-T G.711, table 1. */
export function decodeALaw({ data }: WavChunks, format: WavFormat): Float32Array {
  return mixDown(data, format, 1, (at) => {
    const code = data.u8(at) ^ 0x55
    const segment = (code >> 4) & 7
    const step = ((code & 0x0f) << 4) + 8
    const magnitude = segment === 0 ? step : (step + 0x100) << (segment - 1)
    return (code & 0x80 ? magnitude : -magnitude) / 32768
  })
}

function mixDown(
  data: ByteReader,
  { channels }: WavFormat,
  width: number,
  read: (at: number) => number,
): Float32Array {
  const samples = new Float32Array(Math.floor(data.length / (width * channels)))
  for (let frame = 0, at = 0; frame < samples.length; frame++) {
    let sum = 0
    for (let channel = 0; channel < channels; channel++, at += width) sum += read(at)
    samples[frame] = sum / channels
  }
  return samples
}

/** The bytes that one sample takes. A block size that the other fields contradict is not believed. */
function containerWidth({
  bitsPerSample,
  blockBytes,
  bytesPerSecond,
  channels,
  sampleRate,
}: WavFormat): number {
  const packed = Math.ceil(bitsPerSample / 8)
  if (bytesPerSecond === packed * channels * sampleRate) return packed
  const declared = blockBytes / channels
  return Number.isInteger(declared) && declared > packed && declared <= 8 ? declared : packed
}

/** `arecord -f S24_LE` puts 24 bits at the bottom of 32, and only the samples themselves show it. */
function usesLowestByte(data: ByteReader): boolean {
  if (!data.littleEndian) return false
  for (let at = 0; at < data.length; at += 4) if (data.u8(at) !== 0) return true
  return false
}

function unsupportedDepth({ bitsPerSample }: WavFormat, kind: string): WavError {
  return new WavError(`The file declares ${bitsPerSample}-bit ${kind} samples, which are not supported.`)
}
