// A suite is a homomorphic scheme with its parameters. This file has the names, and what follows from a name.

export const CLASSIC_SUITES = [
  'bfv-128-basic',
  'bfv-128-ssm',
  'bfv-128-brp',
  'bfv-256-basic',
  'bfv-256-ssm',
  'bfv-256-brp',
  'ckks-128-basic',
  'ckks-128-ssm',
  'ckks-128-brp',
  'ckks-256-basic',
  'ckks-256-ssm',
  'ckks-256-brp',
] as const
export type ClassicName = (typeof CLASSIC_SUITES)[number]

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

const RING_BITS = {
  bfv: { 128: { basic: 11, ssm: 12, brp: 13 }, 256: { basic: 12, ssm: 13, brp: 14 } },
  ckks: { 128: { basic: 12, ssm: 13, brp: 13 }, 256: { basic: 13, ssm: 14, brp: 14 } },
} as const

export function isClassic(suite: string): suite is ClassicName {
  return (CLASSIC_SUITES as readonly string[]).includes(suite)
}

export function traitsOf(suite: ClassicName): ClassicTraits {
  const [scheme, bits, feature] = suite.split('-') as [
    ClassicTraits['scheme'],
    string,
    ClassicTraits['feature'],
  ]
  const level = Number(bits) as ClassicTraits['level']
  const ringSize = 2 ** RING_BITS[scheme][level][feature]
  return { scheme, level, feature, ringSize, slots: scheme === 'bfv' ? ringSize : ringSize / 2 }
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
