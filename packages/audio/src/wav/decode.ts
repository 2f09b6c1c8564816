// The wavefile package is not used: it misreads RF64, ADPCM and 24 bits in 32, refuses streamed files, and
// runs out of memory on a 64-byte file whose header lies.
import { decodeImaAdpcm, decodeMsAdpcm } from './adpcm.ts'
import { findChunks, type WavChunks } from './chunks.ts'
import { noAudioData, WavError } from './error.ts'
import { parseFormat, type WavFormat } from './format.ts'
import { decodeALaw, decodeFloat, decodeInteger, decodeMuLaw } from './pcm.ts'
import { openWav } from './signature.ts'

/** Returns the mean of the channels, and adds a warning for anything that it has to repair. */
type Decoder = (chunks: WavChunks, format: WavFormat) => Float32Array

const DECODERS = new Map<number, Decoder>([
  [0x01, decodeInteger],
  [0x02, decodeMsAdpcm],
  [0x03, decodeFloat],
  [0x06, decodeALaw],
  [0x07, decodeMuLaw],
  [0x11, decodeImaAdpcm],
])

const UNSUPPORTED = new Map([
  [0x0010, 'OKI ADPCM'],
  [0x0020, 'Yamaha ADPCM'],
  [0x0022, 'TrueSpeech'],
  [0x0031, 'GSM 6.10'],
  [0x0040, 'G.721'],
  [0x0045, 'G.726'],
  [0x0050, 'MPEG audio'],
  [0x0055, 'MP3'],
  [0x0064, 'G.726'],
  [0x0092, 'AC-3'],
  [0x00ff, 'AAC'],
  [0x0160, 'Windows Media Audio'],
  [0x0161, 'Windows Media Audio'],
  [0x028f, 'G.722'],
  [0x2000, 'AC-3'],
  [0x2001, 'DTS'],
  [0xf1ac, 'FLAC'],
])

export interface DecodedWav {
  sampleRate: number
  /** The mean of the channels. The 16-bit value v is v / 32768, and floats beyond ±1 are kept. */
  samples: Float32Array
  /** What was wrong with a file that loaded all the same. */
  warnings: string[]
}

/** Loads a WAV file, or throws a `WavError` that says why not. */
export function decodeWav(bytes: Uint8Array): DecodedWav {
  const chunks = findChunks(openWav(bytes))
  const format = parseFormat(chunks.format)
  const samples = decoderFor(format.codecTag)(chunks, format)
  if (samples.length === 0) throw noAudioData()
  return { sampleRate: format.sampleRate, samples, warnings: chunks.warnings }
}

/** A lower bound on a file's length. It reads only the header, and throws as `decodeWav` does. */
export function leastSeconds(bytes: Uint8Array): number {
  const chunks = findChunks(openWav(bytes))
  const { sampleRate, channels, bitsPerSample, blockBytes, bytesPerSecond } = parseFormat(chunks.format)
  // Any of these fields can be wrong. ADPCM has 4 bits for a sample, and a little more for its blocks' headers.
  const frameBytes =
    bitsPerSample < 8 ? 0.6 * channels : Math.max(blockBytes, channels * Math.ceil(bitsPerSample / 8))
  return chunks.data.length / Math.max(bytesPerSecond, sampleRate * frameBytes)
}

function decoderFor(codecTag: number): Decoder {
  const decoder = DECODERS.get(codecTag)
  if (decoder) return decoder
  const name = UNSUPPORTED.get(codecTag) ?? `codec 0x${codecTag.toString(16).padStart(4, '0')}`
  throw new WavError(`The audio is compressed with ${name}, which is not supported. Convert it to PCM WAV.`)
}
