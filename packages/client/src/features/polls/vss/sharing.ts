// Pedersen's verifiable secret sharing (1991): Shamir's scheme for an opening, with commitments to the
// coefficients. Shares and commitments both add, so a sum of shares is a share of the sum.
import type { Equation } from './equations.ts'
import { combine, Fn, G, H, type Opening, type Point, randomScalar } from './pedersen.ts'

/** Trustee 0 holds the polynomial's value at 1, and so on. The secret is at 0. */
const powerAt = (trustee: number, degree: number): bigint => BigInt(trustee + 1) ** BigInt(degree)

export function randomPolynomial(secret: Opening, threshold: number): Opening[] {
  const random = (): Opening => ({ value: randomScalar(), blinding: randomScalar() })
  return [secret, ...Array.from({ length: threshold - 1 }, random)]
}

export function shareFor(polynomial: readonly Opening[], trustee: number): Opening {
  return combine(polynomial.map((coefficient, degree) => [coefficient, powerAt(trustee, degree)]))
}

export function shareEquation(commitments: readonly Point[], trustee: number, share: Opening): Equation {
  return [
    ...commitments.map((point, degree) => [point, powerAt(trustee, degree)] as const),
    [G, -share.value],
    [H, -share.blinding],
  ]
}

/** Lagrange interpolation at 0, from the shares of `threshold` different trustees. */
export function secretOf(shares: readonly { trustee: number; share: Opening }[]): bigint {
  const xs = shares.map(({ trustee }) => powerAt(trustee, 1))
  const factorAt = (own: bigint): bigint =>
    xs.filter((x) => x !== own).reduce((product, x) => Fn.mul(product, Fn.div(x, Fn.create(x - own))), 1n)
  return combine(shares.map(({ share }, i) => [share, factorAt(xs[i]!)])).value
}
