import type { Settings } from '@sotto/protocol'

/** A seeded ciphertext carries a seed of this size in place of c1, which SEAL's generator expands. */
export const SEED_BYTES = 64

/** The variance of the error in each coefficient of a fresh SEAL encryption. */
export const FRESH_VARIANCE = 10.5

/** The ring Z_q[X] / (X^n + 1), for a single prime q. */
export interface Ring {
  /** The security level, in bits. */
  readonly level: Settings['level']
  readonly n: number
  readonly q: bigint
  readonly qBits: number
}

/** SEAL's encryption parameters, with a coefficient modulus in a residue number system (RNS) of primes. */
export interface RnsParameters {
  readonly name: string
  readonly scheme: 'bfv' | 'ckks'
  readonly level: Settings['level']
  /** SEAL's `poly_modulus_degree`. */
  readonly ringSize: number
  /** The primes of a fresh ciphertext. Modulus switching drops them from the end. */
  readonly primes: readonly bigint[]
  /** `primes`, followed by the special prime for key switching if there is one. */
  readonly keyPrimes: readonly bigint[]
  /** CKKS ignores it. */
  readonly plainModulus: number
}
