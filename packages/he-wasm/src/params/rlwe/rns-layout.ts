// The wire form of RNS polynomials: for each polynomial and each prime, n residues of 8 bytes.
import { viewOf } from '@sotto/protocol'
import type { RnsParameters } from './parameters.ts'

interface RnsLayout {
  readonly ringSize: number
  readonly polynomials: number
  readonly primes: readonly bigint[]
}

export function freshLayout({ ringSize, primes }: RnsParameters): RnsLayout {
  return { ringSize, polynomials: 2, primes }
}

/** A downlink frame is switched down to the first prime. */
export function downLayout({ ringSize, primes }: RnsParameters): RnsLayout {
  return { ringSize, polynomials: 2, primes: primes.slice(0, 1) }
}

/** A relinearisation or Galois key is one ciphertext for each prime of a fresh ciphertext. */
export function switchingKeyLayout({ ringSize, primes, keyPrimes }: RnsParameters): RnsLayout {
  return { ringSize, polynomials: 2 * primes.length, primes: keyPrimes }
}

export function byteLengthOf({ ringSize, polynomials, primes }: RnsLayout): number {
  return 8 * ringSize * polynomials * primes.length
}

/** Whether the bytes have that length, and every coefficient is below its prime. */
export function matchesLayout(layout: RnsLayout, bytes: Uint8Array): boolean {
  if (bytes.length !== byteLengthOf(layout)) return false
  const view = viewOf(bytes)
  const residueBytes = 8 * layout.ringSize
  for (let residue = 0; residue * residueBytes < bytes.length; residue++) {
    const prime = layout.primes[residue % layout.primes.length]!
    const [primeHigh, primeLow] = [Number(prime >> 32n), Number(prime & 0xffff_ffffn)]
    for (let at = residue * residueBytes, end = at + residueBytes; at < end; at += 8) {
      const high = view.getUint32(at + 4, true)
      if (high >= primeHigh && (high > primeHigh || view.getUint32(at, true) >= primeLow)) return false
    }
  }
  return true
}
