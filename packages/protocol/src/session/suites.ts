// A suite is a homomorphic scheme with its parameters. This file has the names, and what follows from a name.

const RING_SIZES = {
  'bfv-128-basic': 2048,
  'bfv-128-ssm': 4096,
  'bfv-128-brp': 8192,
  'bfv-256-basic': 4096,
  'bfv-256-ssm': 8192,
  'bfv-256-brp': 16_384,
  'ckks-128-basic': 4096,
  'ckks-128-ssm': 8192,
  'ckks-128-brp': 8192,
  'ckks-256-basic': 8192,
  'ckks-256-ssm': 16_384,
  'ckks-256-brp': 16_384,
}
export type ClassicName = keyof typeof RING_SIZES
export const CLASSIC_SUITES = Object.keys(RING_SIZES) as readonly ClassicName[]

/** The suites that a meeting can use. */
export const SUITES = ['compact', ...CLASSIC_SUITES] as const
export type SuiteName = (typeof SUITES)[number]

export interface ClassicTraits {
  scheme: 'bfv' | 'ckks'
  level: 128 | 256
  /** `basic` only adds. `ssm` (server-side mute) has mute masks, and `brp` adds breakout rooms. */
  feature: 'basic' | 'ssm' | 'brp'
  ringSize: number
  /** The values in one plaintext. */
  slots: number
}

export function isClassic(suite: string): suite is ClassicName {
  return Object.hasOwn(RING_SIZES, suite)
}

export function traitsOf(suite: ClassicName): ClassicTraits {
  const [scheme, level, feature] = suite.split('-')
  const ringSize = RING_SIZES[suite]
  const slots = scheme === 'bfv' ? ringSize : ringSize / 2
  return { scheme, level: Number(level), feature, ringSize, slots } as ClassicTraits
}

export function hasRooms(suite: SuiteName): boolean {
  return !isClassic(suite) || traitsOf(suite).feature === 'brp'
}

/** These mix files and run in benchmarks. They are too slow for a meeting, so no `Settings` can name one. */
export const ELGAMAL_SUITES = [
  'elgamal-secp256k1',
  'elgamal-p256',
  'elgamal-secp224k1',
  'elgamal-p224',
  'elgamal-secp192k1',
  'elgamal-p192',
] as const
export type ElGamalName = (typeof ELGAMAL_SUITES)[number]

export function isElGamal(suite: string): suite is ElGamalName {
  return (ELGAMAL_SUITES as readonly string[]).includes(suite)
}
