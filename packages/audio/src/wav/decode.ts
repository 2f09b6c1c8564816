// The wavefile package is not used: it misreads RF64, ADPCM and 24 bits in 32, refuses streamed files, and
// runs out of memory on a 64-byte file whose header lies.
import { findChunks } from './chunks.ts'
import { decoderFor } from './codecs.ts'
import { noAudioData } from './error.ts'
import { parseFormat } from './format.ts'
import { openWav } from './signature.ts'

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
