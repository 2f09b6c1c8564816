// The noise analysis. Variances are of a coefficient's error before it is corrected, in squared sample units.
import { FRESH_VARIANCE, type Ring } from '../rlwe/parameters.ts'
import type { Circuit } from '../suite.ts'
import {
  type CompactParameters,
  type Level,
  type Precision,
  SWITCH_DIGITS,
  SWITCH_MODULUS,
  upBitsFor,
} from './parameters.ts'
import { TOLERANCE } from './parity.ts'

/** The kernel takes digits of all of c1, but only of the `used` coefficients of a frame's c0. */
type FilledLevel = Level & Pick<CompactParameters, 'used'>

/** The tolerance must be this many standard deviations: one wrong coefficient in 4 × 10^11. */
const MARGIN = 7
const MOST_VARIANCE = (TOLERANCE / MARGIN) ** 2

/** So many senders that each uses the most bits. */
const MANY = 1024

/** The kernel switches the rows of masks, and those of the switch, to about these moduli. */
const KERNEL_MODULI = { mask: 2 ** 60, switch: 2 ** 32 }
/** Of digits that are uniform from −2 to 1. */
const SWITCH_DIGIT_SQUARE = 1.5

/** Decryption multiplies an error in c1 by the ternary key, two thirds of whose coefficients are ±1. */
const keyWeight = ({ n }: Ring): number => (2 * n) / 3

/** The variance that switching one polynomial to this modulus adds. */
const rounding = ({ t }: Level, modulus: number): number => (t / modulus) ** 2 / 12

/** A row's error: SEAL's own, and that of the kernel's modulus switch. */
function rowVariance(level: Level, ring: Ring, kernelModulus: number): number {
  return (
    FRESH_VARIANCE * (level.t / Number(ring.q)) ** 2 + (keyWeight(ring) + 1) * rounding(level, kernelModulus)
  )
}

/** What a mask adds to a ciphertext of that ring: its rows' errors times the digits, and what the digits leave out. */
function maskVariance(level: FilledLevel, from: Ring): number {
  const { small, large, used, digitBase } = level
  const digits = from.n + (from === small ? used : small.n)
  const products = digits * (digitBase ** 2 / 12) * rowVariance(level, large, KERNEL_MODULI.mask)
  return products + (keyWeight(from) + 1) * rounding(level, digitBase)
}

function switchVariance(level: Level): number {
  const { small, large } = level
  const products =
    SWITCH_DIGITS * large.n * SWITCH_DIGIT_SQUARE * rowVariance(level, small, KERNEL_MODULI.switch)
  return products + keyWeight(large) * rounding(level, SWITCH_MODULUS)
}

/** The worst case, in which every sender is unmuted and in the listener's room. */
function varianceAt(
  level: FilledLevel,
  [c0Bits, c1Bits]: Precision,
  senders: number,
  circuit: Circuit,
): number {
  const { t, small, large } = level
  const rooms = circuit.roomSlots > 1
  const lifted = circuit.mutes || rooms
  const frame = FRESH_VARIANCE * (t / Number(small.q)) ** 2 + rounding(level, 2 ** upBitsFor(senders))
  const mute = lifted ? maskVariance(level, small) : 0
  const room = rooms ? maskVariance(level, large) : 0
  const downlink = rounding(level, 2 ** c0Bits) + keyWeight(small) * rounding(level, 2 ** c1Bits)
  // A listener's mix passes a mask for each slot but the first. The leader's voice passes `all`, on two paths.
  return (
    senders * (frame + mute + room) +
    (circuit.roomSlots + 1) * room +
    (lifted ? switchVariance(level) : 0) +
    downlink
  )
}

/** The fewest bits at which that many senders' mix decrypts correctly. */
export function precisionFor(level: FilledLevel, senders: number, circuit: Circuit): Precision {
  const fits = (precision: Precision): boolean =>
    varianceAt(level, precision, senders, circuit) <= MOST_VARIANCE
  return level.precisions.find(fits) ?? level.precisions.at(-1)!
}

export function noiseVariance(level: FilledLevel, senders: number, circuit: Circuit): number {
  return varianceAt(level, precisionFor(level, senders, circuit), senders, circuit)
}

/** The most senders. It assumes full frames, so that it does not depend on the sample rate or batch time. */
export function capacity(level: Level, circuit: Circuit): number {
  const at = (senders: number): number =>
    varianceAt({ ...level, used: level.small.n }, level.precisions.at(-1)!, senders, circuit)
  const perSender = (at(MANY) - at(0)) / MANY
  return Math.floor((MOST_VARIANCE - at(0)) / perSender)
}
