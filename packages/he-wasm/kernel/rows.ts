// Loads the polynomials of masks and queries, by which gadget digits are multiplied.
import { forwardNtt } from './ntt'
import { multiplyShoup, P1, P2, perPrime, power, primes, reduce } from './residues'
import { n } from './ring'

/** Switches a polynomial to the modulus P1 × P2, and to NTT form. Its wide fractions lie `step` words apart. */
export function prepareRow(fractions: usize, step: i32, residues: usize): void {
  for (let i = 0; i < n; i++) {
    const x = multiplyHigh(load<u64>(fractions + 8 * step * i), P1 * P2)
    store<u64>(residues + 8 * i, (x % P1) | ((x % P2) << 32))
  }
  forwardNtt(residues)
  const p = primes()
  const scale1 = laterFactors(P1, P2)
  const scale2 = laterFactors(P2, P1)
  const scale = perPrime(scale1, scale2)
  const quotient = perPrime((scale1 << 32) / P1, (scale2 << 32) / P2)
  for (let at = residues; at < residues + 8 * n; at += 16)
    v128.store(at, reduce(multiplyShoup(v128.load(at), scale, quotient, p), p))
}

/** Later steps' factors, folded into the row: Montgomery's 2^32, the NTT's 1/n, the CRT's 1/other. */
function laterFactors(p: u64, other: u64): u64 {
  return (power((u64(n) * other) % p, p - 2, p) << 32) % p
}

/** a × b / 2^64, rounded. */
function multiplyHigh(a: u64, b: u64): u64 {
  const LOW: u64 = 0xffffffff
  const middle = (a >> 32) * (b & LOW) + (((a & LOW) * (b & LOW)) >> 32)
  const other = (a & LOW) * (b >> 32) + (middle & LOW) + 0x80000000
  return (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32)
}
