// The noise analysis. Variances are of the error before decryption rounds it away, in squared sample units.
import { FRESH_VARIANCE, type Ring } from '../rlwe/parameters.ts'
import type { Circuit } from '../suite.ts'
import { DOWN_C0_BITS, DOWN_C1_BITS, MASK_ROWS, PLAIN_MODULUS, UP_BITS } from './parameters.ts'

/** The kernel decomposes all of c1, but only the `used` coefficients of c0. */
type FilledRing = Ring & { readonly used: number }

/** Half a sample unit must be this many standard deviations: one wrong sample in 4 × 10^11. */
const MARGIN = 7

/** The kernel switches masks to a modulus just below this. */
const KERNEL_MODULUS = 2 ** 60

/** The variance that modulus switching to 2^bits adds. */
const rounding = (bits: number): number => (PLAIN_MODULUS / 2 ** bits) ** 2 / 12

/** Decryption multiplies an error in c1 by the ternary key, two thirds of whose coefficients are ±1. */
const keyWeight = ({ n }: Ring): number => (2 * n) / 3

/** What one external product adds: the rows' errors times the digits, and the bits below the digits. */
function maskVariance(ring: FilledRing): number {
  const { n, used, q, digitBits } = ring
  const weight = keyWeight(ring) + 1
  const rowError = FRESH_VARIANCE + (weight / 12) * (Number(q) / KERNEL_MODULUS) ** 2
  const products =
    (MASK_ROWS / 2) * (used + n) * (4 ** digitBits / 12) * rowError * (PLAIN_MODULUS / Number(q)) ** 2
  return products + weight * rounding(2 * digitBits)
}

/** The worst case, in which every sender is unmuted and in the listener's room. */
export function noiseVariance(ring: FilledRing, senders: number, { mutes, roomSlots }: Circuit): number {
  const rooms = roomSlots > 1
  const masksOnTheWayIn = Number(mutes) + Number(rooms)
  // A listener has one mask for each slot. The leader's voice passes the `all` mask too, on two paths.
  const otherMasks = rooms ? roomSlots + 2 : 0
  const downlink = rounding(DOWN_C0_BITS) + keyWeight(ring) * rounding(DOWN_C1_BITS)
  return (
    downlink + senders * rounding(UP_BITS) + (senders * masksOnTheWayIn + otherMasks) * maskVariance(ring)
  )
}

/** The most senders. It assumes full frames, so that it does not depend on the sample rate or batch time. */
export function capacity(ring: Ring, circuit: Circuit): number {
  const full = { ...ring, used: ring.n }
  const floor = noiseVariance(full, 0, circuit)
  return Math.floor(((0.5 / MARGIN) ** 2 - floor) / (noiseVariance(full, 1, circuit) - floor))
}
