// Masks are multiplied modulo P1 × P2. The primes have 30 bits, so that residues fill four SIMD lanes.
//
// A coefficient is its residue mod P1 and then mod P2, so a vector holds two. Residues are reduced lazily, and
// may be up to 4P.

export const P1: u64 = 1073692673
export const P2: u64 = 1073668097

export function perPrime(forP1: u64, forP2: u64): v128 {
  return i64x2.splat(forP1 | (forP2 << 32))
}

const PRIMES = memory.data<u32>([u32(P1), u32(P2)])

/** Loaded from memory, because V8 rebuilds a SIMD constant at each use, even inside a loop. */
export function primes(): v128 {
  return v128.load64_splat(PRIMES)
}

export function power(base: u64, exponent: u64, modulus: u64): u64 {
  let result: u64 = 1
  for (; exponent > 0; exponent >>= 1, base = (base * base) % modulus) {
    if (exponent & 1) result = (result * base) % modulus
  }
  return result
}

/** A conditional subtraction, which takes x from below 2 × bound to below bound. */
export function reduce(x: v128, bound: v128): v128 {
  return i32x4.min_u(x, i32x4.sub(x, bound))
}

export function highHalves(x: v128, y: v128): v128 {
  return i32x4.shuffle(i64x2.extmul_low_i32x4_u(x, y), i64x2.extmul_high_i32x4_u(x, y), 1, 3, 5, 7)
}

/** Shoup's product of any x and a constant w, whose `quotient` is ⌊w × 2^32 / p⌋. The result is below 2p. */
export function multiplyShoup(x: v128, w: v128, quotient: v128, p: v128): v128 {
  return i32x4.sub(i32x4.mul(x, w), i32x4.mul(highHalves(x, quotient), p))
}
