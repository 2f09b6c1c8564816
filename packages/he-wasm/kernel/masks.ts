// The external product of an RGSW ciphertext (a mask) and an RLWE ciphertext, in three steps: `decompose` the
// ciphertext into gadget digits, `accumulate` their products with any number of masks, and `recompose` the
// sum.
//
// A run is n quads (see residues.ts). Digits are two runs: the high and low digit of c0, and those of c1. A
// mask is four: the c0 of the rows for each run of digits, and then their c1. A product is one, of c0 and c1.
// A mask's runs are not interleaved, because four streams from memory are faster than one.
import { forwardNtt, inverseNtt } from './ntt'
import { highHalves, P1, P2, perPrime, power, primes, reduce, multiplyShoup } from './residues'
import { multiplyHigh, n, readField, toFraction, used } from './ring'
import { sampleUniform, SEED_BYTES } from './sampler'

const ROWS = 4

/** Switches a checked mask from q to the modulus Q, and to NTT form. `scratch` must hold n words. */
export function readMask(wire: usize, qBits: i32, scratch: usize, mask: usize): void {
  const run = 16 * n
  for (let row = 0; row < ROWS; row++, wire += SEED_BYTES + (n * qBits) / 8) {
    const c0 = mask + (row >> 1) * run + (row & 1) * 8
    for (let i = 0; i < n; i++) switchModulus(toFraction(readField(wire + SEED_BYTES, i, qBits)), c0 + 16 * i)
    sampleUniform(wire, scratch)
    for (let i = 0; i < n; i++) switchModulus(load<u64>(scratch + 8 * i), c0 + 2 * run + 16 * i)
  }
  for (let i = 0; i < ROWS; i++) forwardNtt(mask + i * run, n)

  const p = primes()
  const scale1 = laterFactors(P1, P2)
  const scale2 = laterFactors(P2, P1)
  const scale = perPrime(scale1, scale2)
  const quotient = perPrime((scale1 << 32) / P1, (scale2 << 32) / P2)
  for (let at = mask; at < mask + ROWS * run; at += 16)
    v128.store(at, reduce(multiplyShoup(v128.load(at), scale, quotient, p), p))
}

/** Gadget decomposition: splits the top bits of each coefficient into two signed digits, in NTT form. */
export function decompose(cipher: usize, digitBits: i32, digits: usize): void {
  // The rest of c0 affects only coefficients that nobody reads, but its digits would add noise to all.
  split(cipher, used, digitBits, digits)
  memory.fill(digits + 16 * used, 0, 16 * (n - used))
  forwardNtt(digits, used)
  split(cipher + 8 * n, n, digitBits, digits + 16 * n)
  forwardNtt(digits + 16 * n, n)
}

/** product += digits × mask */
export function accumulate(product: usize, digits: usize, mask: usize): void {
  const run = 16 * n
  const p = primes()
  const twoP = i32x4.add(p, p)
  const pInverse = perPrime(inverseMod2To32(P1), inverseMod2To32(P2))
  for (let i = 0; i < run; i += 16) {
    const ofC0 = v128.load(digits + i)
    const ofC1 = v128.load(digits + run + i)
    // Four terms, each below 4P², fit in 64 bits.
    const c0 = i64x2.add(dot(ofC0, v128.load(mask + i)), dot(ofC1, v128.load(mask + run + i)))
    const c1 = i64x2.add(dot(ofC0, v128.load(mask + 2 * run + i)), dot(ofC1, v128.load(mask + 3 * run + i)))
    // Montgomery's reduction, which divides by 2^32.
    const high = reduce(i32x4.shuffle(c0, c1, 1, 3, 5, 7), twoP)
    const excess = highHalves(i32x4.mul(i32x4.shuffle(c0, c1, 0, 2, 4, 6), pInverse), p)
    const term = reduce(i32x4.add(i32x4.sub(high, excess), p), twoP)
    v128.store(product + i, reduce(i32x4.add(v128.load(product + i), term), twoP))
  }
}

/** Turns a product back into a ciphertext on the torus, and resets the product to zero. */
export function recompose(product: usize, cipher: usize): void {
  inverseNtt(product)
  const excess = perPrime(excessOver2To34(P1), excessOver2To34(P2))
  for (let i = 0; i < n; i++) {
    // By the Chinese remainder theorem x/Q is y1/P1 + y2/P2 mod 1, and 2^64/P is a little over 2^34.
    const y = v128.load(product + 16 * i)
    const c0 = i64x2.add(
      i64x2.shl(i64x2.extend_low_i32x4_u(y), 34),
      i64x2.shr_u(i64x2.extmul_low_i32x4_u(y, excess), 10),
    )
    const c1 = i64x2.add(
      i64x2.shl(i64x2.extend_high_i32x4_u(y), 34),
      i64x2.shr_u(i64x2.extmul_high_i32x4_u(y, excess), 10),
    )
    const both = i64x2.add(i64x2.shuffle(c0, c1, 0, 2), i64x2.shuffle(c0, c1, 1, 3))
    v128.store64_lane(cipher + 8 * i, both, 0)
    v128.store64_lane(cipher + 8 * (n + i), both, 1)
  }
  memory.fill(product, 0, 16 * n)
}

function split(words: usize, count: i32, digitBits: i32, quads: usize): void {
  const p = primes()
  const rounding = i64x2.splat(u64(1) << (63 - 2 * digitBits))
  // A low digit that reads as negative borrows one from the high digit.
  const borrow = i64x2.splat(u64(1) << (63 - digitBits))
  for (let i = 0; i < count; i += 2) {
    const rounded = i64x2.add(v128.load(words + 8 * i), rounding)
    const high = i64x2.add(rounded, borrow)
    const low = i64x2.shl(rounded, digitBits)
    const at = quads + 16 * i
    v128.store(at, i32x4.add(i32x4.shr_s(i32x4.shuffle(high, low, 1, 1, 5, 5), 32 - digitBits), p))
    v128.store(at, i32x4.add(i32x4.shr_s(i32x4.shuffle(high, low, 3, 3, 7, 7), 32 - digitBits), p), 16)
  }
}

/** Stores round(fraction × Q) as two residues. */
function switchModulus(fraction: u64, residues: usize): void {
  const x = multiplyHigh(fraction, P1 * P2)
  store<u64>(residues, (x % P1) | ((x % P2) << 32))
}

/** Later steps' factors, folded into the mask: Montgomery's 2^32, the NTT's 1/n, the CRT's 1/other. */
function laterFactors(p: u64, other: u64): u64 {
  return (power((u64(n) * other) % p, p - 2, p) << 32) % p
}

/** For each prime, the sum of the two products in a pair of quads. */
function dot(x: v128, y: v128): v128 {
  return i64x2.add(i64x2.extmul_low_i32x4_u(x, y), i64x2.extmul_high_i32x4_u(x, y))
}

function inverseMod2To32(p: u64): u64 {
  return power(p, (u64(1) << 31) - 1, u64(1) << 32)
}

/** 2^64/p − 2^34, with 10 bits after the point. */
function excessOver2To34(p: u64): u64 {
  return (((u64(1) << 30) - p) << 44) / p
}
