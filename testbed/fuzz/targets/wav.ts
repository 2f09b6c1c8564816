import assert from 'node:assert/strict'
import { decodeWav, WavError } from '@sotto/audio/wav'
import type { Random } from '../../random.ts'
import { harness, type Target } from '../fuzzer.ts'
import { mutateBytes } from '../mutate-bytes.ts'

const EXTENSIBLE = 0xfffe
const MS_ADPCM = 2
/** The format tag, the bits in a sample, and the bytes in a block for each channel. */
const CODECS = [
  [1, 8, 1],
  [1, 16, 2],
  [1, 24, 3],
  [1, 24, 4],
  [3, 32, 4],
  [3, 64, 8],
  [6, 8, 1],
  [7, 8, 1],
  [MS_ADPCM, 4, 16],
  [0x11, 4, 16],
] as const
const ID3_TAG = [...Buffer.from('ID3'), 4, 0, 0, 0, 0, 0, 2, 0, 0]

/** A small valid file, in any of the containers and codecs. */
function sampleFile(random: Random): Uint8Array {
  const container = random.pick(['RIFF', 'RIFF', 'RIFX', 'RF64'])
  const int = (width: number, value: number): number[] => {
    const bytes = Array.from({ length: width }, (_, i) => Math.floor(value / 256 ** i) % 256)
    return container === 'RIFX' ? bytes.reverse() : bytes
  }
  const chunk = (id: string, parts: number[][], length = parts.flat().length): number[] => [
    ...Buffer.from(id),
    ...int(4, length),
    ...parts.flat(),
  ]

  const [tag, bits, channelBytes] = random.pick(CODECS)
  const channels = random.size(2)
  const block = channels * channelBytes
  const extensible = tag !== MS_ADPCM && random.oneIn(3)
  const extension = extensible
    ? [int(2, bits), int(4, 0), int(16, tag)]
    : [int(2, 20), int(2, 1), int(2, 256), int(2, 0)]
  const format = [
    int(2, extensible ? EXTENSIBLE : tag),
    int(2, channels),
    int(4, 8000),
    int(4, 8000 * block),
    int(2, block),
    int(2, bits),
  ]
  // Each MS ADPCM block starts with an index into the predictors, and this file has only one.
  const audio = [...random.bytes(block * random.size(2))].map((byte, i) =>
    tag === MS_ADPCM && i % block < channels ? 0 : byte,
  )
  const chunks = [
    container === 'RF64' ? chunk('ds64', [int(8, 0), int(8, audio.length), int(12, 0)]) : [],
    chunk('fmt ', [...format, int(2, extension.flat().length), ...extension]),
    random.oneIn(2) ? chunk('fact', [int(4, random.size(6))]) : chunk('LIST', [[1, 2, 3]]),
    chunk('data', [audio], container === 'RF64' ? 0xffff_ffff : audio.length),
  ]
  return Uint8Array.from([
    ...(random.oneIn(8) ? ID3_TAG : []),
    ...chunk(container, [[...Buffer.from('WAVE')], ...chunks]),
  ])
}

export const WAV_TARGET: Target = {
  name: 'decodeWav',
  refusal: WavError,
  open(random) {
    const files = Array.from({ length: 500 }, () => sampleFile(random))
    return harness({
      next: () => mutateBytes(random.pick(files), random),
      feed(file) {
        const { samples } = decodeWav(file)
        assert.ok(samples.length <= 2 * file.length, 'No codec has more than two samples in a byte')
        assert.ok(samples.every(Number.isFinite), 'Every sample is a number')
        return true
      },
    })
  },
}
