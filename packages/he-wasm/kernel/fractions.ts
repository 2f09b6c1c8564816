// Maps integers mod q to the 64-bit fractions x/q mod 1.
import { highHalves } from './residues'
import { allocate, n, readField } from './ring'

/** A record of q, and of 2^64/q as a whole part and a 64-bit fraction. */
export function createModulus(q: u64, inverseFraction: u64): usize {
  const modulus = allocate(24)
  store<u64>(modulus, q)
  store<u64>(modulus, u64.MAX_VALUE / q, 8)
  store<u64>(modulus, inverseFraction, 16)
  return modulus
}

/** In place, and exact to within 2^-63. The words need not be reduced first, since multiples of q wrap away. */
export function toFractions(words: usize, count: i32, modulus: usize): void {
  const whole = v128.load64_splat(modulus, 8)
  const low = v128.load32_splat(modulus, 16)
  const high = v128.load32_splat(modulus, 20)
  const carry = i64x2.splat(1)
  for (let at = words, end = words + count * 8; at < end; at += 16) {
    const x = v128.load(at)
    const halves = i32x4.shuffle(x, x, 1, 3, 0, 2)
    const middle = i64x2.add(
      i64x2.shr_u(i64x2.extmul_low_i32x4_u(halves, low), 32),
      i64x2.shr_u(i64x2.extmul_high_i32x4_u(halves, high), 32),
    )
    const top = i64x2.add(i64x2.extmul_low_i32x4_u(halves, high), i64x2.add(middle, carry))
    v128.store(at, i64x2.add(i64x2.mul(x, whole), top))
  }
}

/** The same for n words, straight to the torus. It is off by two in the last bit at most, and by zero on average. */
export function toTorus(words: usize, modulus: usize, torus: usize): void {
  // A word is 2^32 × high + low. Each is multiplied by 64 bits of its own power of two over q, mod 1.
  const forLow = load<u64>(modulus, 8) + (load<u64>(modulus, 16) >> 63)
  const forHigh = (load<u64>(modulus, 8) << 32) + (((load<u64>(modulus, 16) >> 31) + 1) >> 1)
  const lowTop = i32x4.splat(u32(forLow >> 32))
  const lowRest = i32x4.splat(u32(forLow))
  const highTop = i32x4.splat(u32(forHigh >> 32))
  const highRest = i32x4.splat(u32(forHigh))
  // Two products are rounded down, and so were the two factors. A bias would grow with the senders, where noise grows
  // with their square root, so a word's own low bits choose a carry whose mean makes up for all four.
  const remainders = (load<i64>(modulus, 16) >> 48) + ((load<i64>(modulus, 16) << 32) >> 48)
  const meanCarry = i32x4.splat(0x10000 + i32(remainders >> 1))
  const dither = i32x4.splat(0xffff)
  for (const end = torus + 4 * n; torus < end; torus += 16, words += 32) {
    const low = i32x4.shuffle(v128.load(words), v128.load(words, 16), 0, 2, 4, 6)
    const high = i32x4.shuffle(v128.load(words), v128.load(words, 16), 1, 3, 5, 7)
    const tops = i32x4.add(i32x4.mul(low, lowTop), i32x4.mul(high, highTop))
    const rests = i32x4.add(highHalves(low, lowRest), highHalves(high, highRest))
    const carry = i32x4.shr_u(i32x4.add(v128.and(low, dither), meanCarry), 16)
    v128.store(torus, i32x4.add(i32x4.add(tops, rests), carry))
  }
}

export function unpackFractions(packed: usize, bits: i32, modulus: usize, fractions: usize): void {
  for (let i = 0; i < n; i++) store<u64>(fractions + 8 * i, readField(packed, i, bits))
  toFractions(fractions, n, modulus)
}

/** Rounds a polynomial of wide fractions to the torus. */
export function narrow(fractions: usize, torus: usize): void {
  const half = i64x2.splat(1 << 31)
  for (let i = 0, end = 4 * n; i < end; i += 16) {
    const first = i64x2.add(v128.load(fractions + 2 * i), half)
    const second = i64x2.add(v128.load(fractions + 2 * i, 16), half)
    v128.store(torus + i, i32x4.shuffle(first, second, 1, 3, 5, 7))
  }
}
