// The two 4-bit ADPCM codecs. Each block restarts its predictor, and the last block may be incomplete.
import { clamp } from '../pcm.ts'
import type { ByteReader } from './byte-reader.ts'
import type { WavChunks } from './chunks.ts'
import { WavError } from './error.ts'
import type { WavFormat } from './format.ts'

const IMA_INDEX_CHANGES = [-1, -1, -1, -1, 2, 4, 6, 8]
const IMA_STEPS = [
  7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97,
  107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724,
  796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026,
  4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500,
  20350, 22385, 24623, 27086, 29794, 32767,
]
const MS_STEP_FACTORS = [230, 230, 230, 230, 307, 409, 512, 614, 768, 614, 512, 409, 307, 230, 230, 230]
const MS_MAX_STEP = 2 ** 21

interface BlockCodec {
  /** How many frames a block of this length holds: zero if even its header is incomplete. */
  framesIn(bytes: number): number
  decode(block: ByteReader, channel: number, out: Int16Array): void
}

export function decodeImaAdpcm(chunks: WavChunks, format: WavFormat): Float32Array {
  // Channels take turns in words of four bytes. The first word of each is its header.
  const stride = 4 * format.channels
  return decodeBlocks(chunks, format, {
    framesIn: (bytes) => (bytes < stride ? 0 : 1 + 8 * (Math.floor(bytes / stride) - 1)),
    decode(block, channel, out) {
      let sample = block.i16(4 * channel)
      let index = block.u8(4 * channel + 2)
      out[0] = sample
      for (let i = 0; i < out.length - 1; i++) {
        const byte = block.u8(stride * (1 + (i >> 3)) + 4 * channel + ((i >> 1) & 3))
        const code = i & 1 ? byte >> 4 : byte & 0x0f
        index = clamp(index, 0, IMA_STEPS.length - 1)
        const step = IMA_STEPS[index]!
        const change =
          (step >> 3) + (code & 4 ? step : 0) + (code & 2 ? step >> 1 : 0) + (code & 1 ? step >> 2 : 0)
        sample = clamp(code & 8 ? sample - change : sample + change, -32768, 32767)
        out[i + 1] = sample
        index += IMA_INDEX_CHANGES[code & 7]!
      }
    },
  })
}

export function decodeMsAdpcm(chunks: WavChunks, format: WavFormat): Float32Array {
  const { channels } = format
  const header = 7 * channels
  const predictors = format.extension.slice(4)
  return decodeBlocks(chunks, format, {
    framesIn: (bytes) => (bytes < header ? 0 : 2 + Math.floor((2 * (bytes - header)) / channels)),
    decode(block, channel, out) {
      const weights = predictors.slice(4 * block.u8(channel), 4)
      if (weights.length < 4) throw new WavError('The ADPCM audio is damaged.')
      let step = block.i16(channels + 2 * channel)
      out[1] = block.i16(3 * channels + 2 * channel)
      out[0] = block.i16(5 * channels + 2 * channel)
      for (let i = 2, nibble = channel; i < out.length; i++, nibble += channels) {
        const byte = block.u8(header + (nibble >> 1))
        const code = nibble & 1 ? byte & 0x0f : byte >> 4
        const predicted = (out[i - 1]! * weights.i16(0) + out[i - 2]! * weights.i16(2)) >> 8
        out[i] = clamp(predicted + (code < 8 ? code : code - 16) * step, -32768, 32767)
        step = clamp((step * MS_STEP_FACTORS[code]!) >> 8, 16, MS_MAX_STEP)
      }
    },
  })
}

function decodeBlocks({ data, frameCount }: WavChunks, format: WavFormat, codec: BlockCodec): Float32Array {
  const { bitsPerSample, blockBytes, channels } = format
  if (bitsPerSample !== 4)
    throw new WavError(`${bitsPerSample}-bit ADPCM is not supported. Convert it to PCM WAV.`)
  const framesPerBlock = codec.framesIn(blockBytes)
  if (framesPerBlock === 0)
    throw new WavError(`The file declares impossible ADPCM blocks of ${blockBytes} bytes.`)

  const frames =
    Math.floor(data.length / blockBytes) * framesPerBlock + codec.framesIn(data.length % blockBytes)
  const samples = new Float32Array(frames)
  const scratch = new Int16Array(framesPerBlock)
  for (let first = 0, at = 0; first < frames; first += framesPerBlock, at += blockBytes) {
    const block = data.slice(at, blockBytes)
    const decoded = scratch.subarray(0, frames - first)
    for (let channel = 0; channel < channels; channel++) {
      codec.decode(block, channel, decoded)
      for (let i = 0; i < decoded.length; i++) samples[first + i]! += decoded[i]! / (32768 * channels)
    }
  }

  // A count that ends anywhere but in the last block is a placeholder, or wrong.
  const endsInLastBlock = frameCount !== undefined && frameCount > Math.max(0, frames - framesPerBlock)
  return endsInLastBlock ? samples.subarray(0, frameCount) : samples
}
