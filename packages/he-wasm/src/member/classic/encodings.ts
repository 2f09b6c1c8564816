// How each scheme encodes numbers in a plaintext's slots. The unit is one step of a 16-bit sample.
import type { Plaintext } from 'node-seal/allows'
import type { ClassicContext } from '../../params/classic/context.ts'
import { CKKS_MAX_ERROR, FULL_SCALE } from '../../params/classic/noise.ts'
import { SAMPLE_SCALE } from '../../params/classic/parameters.ts'
import { approximateCheckWords, type CheckWords, exactCheckWords } from '../check-words.ts'

interface Encoding {
  /** The step between two values of a hint's digit. */
  readonly hintUnit: number
  checkWords(seed: Uint8Array, used: number): CheckWords
  write(values: Float64Array, plain: Plaintext): void
  writeMask(bit: number, plain: Plaintext): void
  read(plain: Plaintext, count: number): Float64Array
  close(): void
}

export function encodingOf(context: ClassicContext): Encoding {
  return context.ring.scheme === 'bfv' ? bfvEncoding(context) : ckksEncoding(context)
}

function bfvEncoding({ seal, context, ring }: ClassicContext): Encoding {
  const encoder = new seal.BatchEncoder(context)
  const t = ring.plainModulus
  // Slots are 64 bits wide. Their low words are enough, and far faster to access than bigints.
  function write(values: Float64Array, plain: Plaintext): void {
    const slots = new BigUint64Array(values.length)
    const words = new Uint32Array(slots.buffer)
    for (let i = 0; i < values.length; i++) words[2 * i] = ((values[i]! | 0) + t) % t
    encoder.encode(slots, plain)
  }
  return {
    hintUnit: 1,
    checkWords: (seed, used) => exactCheckWords(seed, used, t),
    write,
    writeMask: (bit, plain) => write(new Float64Array(ring.slots).fill(bit), plain),
    read(plain, count) {
      const words = new Int32Array((encoder.decodeBigInt64(plain) as BigInt64Array).buffer)
      return new Float64Array(count).map((_, i) => words[2 * i]!)
    },
    close: () => encoder.delete(),
  }
}

/** Samples are scaled to ±1. As integers, they could be recovered from the noise that a mask of 0 leaves. */
function ckksEncoding({ seal, context, ring }: ClassicContext): Encoding {
  const encoder = new seal.CKKSEncoder(context)
  return {
    hintUnit: 128,
    // The worst slot's error is several times the rms.
    checkWords: (seed, used) => approximateCheckWords(seed, used, 32 * CKKS_MAX_ERROR),
    write(values, plain) {
      const scaled = values.map((value) => value / FULL_SCALE)
      encoder.encode(scaled, SAMPLE_SCALE, plain)
    },
    writeMask: (bit, plain) =>
      encoder.encode(new Float64Array(ring.slots).fill(bit), ring.scales.mask, plain),
    read: (plain, count) =>
      (encoder.decodeFloat64(plain) as Float64Array).subarray(0, count).map((value) => value * FULL_SCALE),
    close: () => encoder.delete(),
  }
}
