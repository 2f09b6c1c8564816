// The compact suite: BFV with the samples as a plaintext's coefficients. Frames live in a small ring, under the key
// s, and are seeded and rounded on the wire. Masks live in a ring of twice the size, under the key S.
//
// With Y = X², a large ciphertext's even coefficients decrypt as c0_even + c1_even·S_even + c1_odd·(Y·S_odd). So
// the mixer holds it as three polynomials of the small ring's size, and the odd half of c0 is never sent.
import { type MaskKind, PLACES, type Settings } from '@sotto/protocol'
import { type Ring, SEED_BYTES } from '../rlwe/parameters.ts'
import { CHECK_WORDS, type FrameShape, frameShapeOf, HINT_WORDS } from '../suite.ts'

/** The polynomials of a ciphertext in each ring. */
export const SMALL_PARTS = 2
export const LARGE_PARTS = 3

/** A mask has a row for each polynomial of what it multiplies. A mute mask also lifts a frame to the large ring. */
export const MASK_ROWS: Record<MaskKind, number> = { live: SMALL_PARTS, rooms: LARGE_PARTS, all: LARGE_PARTS }

/** The switch back to the small ring writes each half of c1 as this many digits of two bits. */
export const SWITCH_DIGITS = 12
export const SWITCH_MODULUS = 16_760_833

/** A word holds this many presence bits, and stays below t/2. */
export const PRESENCE_BITS = 18
export const PRESENCE_WORDS = PLACES / PRESENCE_BITS

const OVERLAP_MS = 1

/** The bits of c0 that go up. Each sender's rounding adds noise, so only a small meeting can spare two. */
export const UP_BITS = [20, 22] as const
const FEW_SENDERS = 100
export const upBitsFor = (senders: number): number => UP_BITS[senders <= FEW_SENDERS ? 0 : 1]

/** The bits that each coefficient keeps on the way down. */
export type Precision = readonly [c0Bits: number, c1Bits: number]

/**
 * Each q is the prime that SEAL picks for the ring, with the most bits that the security level allows. Every plain
 * modulus is a prime that is 1 mod 2n. With any other, SEAL throws and catches an exception as it makes a context,
 * which needs a WebAssembly feature that older browsers lack.
 */
export interface Level {
  readonly small: Ring
  readonly large: Ring
  /** The plain modulus of frames. */
  readonly t: number
  /** That of masks, and so the base of their one digit. It balances the error of rounding against the rows' own. */
  readonly digitBase: number
  /** A mix is sent at the first of these that its noise allows. */
  readonly precisions: readonly Precision[]
}

export const LEVELS: Record<Settings['level'], Level> = {
  128: {
    small: { level: 128, n: 1024, q: 132_120_577n, qBits: 27 },
    large: { level: 128, n: 2048, q: 18_014_398_509_404_161n, qBits: 54 },
    t: 534_529,
    digitBase: 57_008_129,
    precisions: [
      [16, 20],
      [16, 21],
      [17, 22],
      [19, 24],
    ],
  },
  256: {
    small: { level: 256, n: 2048, q: 536_813_569n, qBits: 29 },
    large: { level: 256, n: 4096, q: 288_230_376_151_130_113n, qBits: 58 },
    t: 557_057,
    digitBase: 183_017_473,
    precisions: [
      [16, 21],
      [18, 23],
    ],
  },
}

export interface CompactParameters extends Level, FrameShape {
  /** A frame's presence bits, samples, overlap, speaker hint and check words. */
  readonly words: number
  /** A frame is this many ciphertexts. In each, `used` coefficients carry words and their parity. */
  readonly blocks: number
  readonly used: number
  /** On the wire, a row is a seeded ciphertext with no rounding. */
  readonly maskRowBytes: number
  readonly switchRowBytes: number
}

export function compactParametersOf(settings: Settings): CompactParameters {
  const level = LEVELS[settings.level]
  const { small, large } = level
  const shape = frameShapeOf(settings, OVERLAP_MS)
  const words = PRESENCE_WORDS + shape.frameSamples + shape.overlapSamples + HINT_WORDS + CHECK_WORDS
  const pairs = Math.ceil(words / 2)
  const blocks = Math.ceil(pairs / Math.floor(small.n / 3))
  const used = 3 * Math.ceil(pairs / blocks)
  return {
    ...level,
    ...shape,
    words,
    blocks,
    used,
    maskRowBytes: SEED_BYTES + (small.n * large.qBits) / 8,
    switchRowBytes: SEED_BYTES + (small.n * small.qBits) / 8,
  }
}

export function upBytesAt({ blocks, used }: CompactParameters, bits: number): number {
  return blocks * (SEED_BYTES + Math.ceil((used * bits) / 8))
}

/** Undefined if no uplink body has that length. */
export function upBitsOf(parameters: CompactParameters, body: Uint8Array): number | undefined {
  return UP_BITS.find((bits) => upBytesAt(parameters, bits) === body.length)
}

export function downBytesAt({ small, blocks, used }: CompactParameters, [c0Bits, c1Bits]: Precision): number {
  return blocks * (Math.ceil((used * c0Bits) / 8) + (small.n * c1Bits) / 8)
}

/** Undefined if no downlink body has that length. */
export function precisionOf(parameters: CompactParameters, body: Uint8Array): Precision | undefined {
  return parameters.precisions.find((precision) => downBytesAt(parameters, precision) === body.length)
}

export function split(bytes: Uint8Array, parts: number): Uint8Array[] {
  const size = bytes.length / parts
  return Array.from({ length: parts }, (_, i) => bytes.subarray(i * size, (i + 1) * size))
}

/**
 * An epoch's evaluation keys: a mute mask of 1, which lifts frames in a meeting that has none of its own, and then
 * the rows of the switch. Those go by digit, and in each S_even comes before Y·S_odd.
 */
export function splitKeys(
  { maskRowBytes }: CompactParameters,
  keys: Uint8Array,
): { one: Uint8Array; rows: Uint8Array[] } {
  const maskBytes = MASK_ROWS.live * maskRowBytes
  return { one: keys.subarray(0, maskBytes), rows: split(keys.subarray(maskBytes), 2 * SWITCH_DIGITS) }
}
