// Suites that mix files and run in benchmarks. No meeting's settings can name one.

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
