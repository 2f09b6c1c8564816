export let n: i32 = 0
/** How many coefficients of c0 carry data. */
export let used: i32 = 0
export let q: u64 = 0

// 2^64 / q, as a whole part and a 64-bit fraction.
let inverseWhole: u64 = 0
let inverseFraction: u64 = 0

export function configure(ringSize: i32, usedCoefficients: i32, modulus: u64, fraction: u64): void {
  n = ringSize
  used = usedCoefficients
  q = modulus
  inverseWhole = u64.MAX_VALUE / modulus
  inverseFraction = fraction
}

/** Memory is never freed: the caller reuses its blocks. The extra bytes let packers touch whole words. */
export function allocate(bytes: usize): usize {
  return heap.alloc(bytes + 16)
}

/** a × b / 2^64, rounded. */
export function multiplyHigh(a: u64, b: u64): u64 {
  const LOW: u64 = 0xffffffff
  const middle = (a >> 32) * (b & LOW) + (((a & LOW) * (b & LOW)) >> 32)
  const other = (a & LOW) * (b >> 32) + (middle & LOW) + 0x80000000
  return (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32)
}

/** Maps x to the torus, as x/q mod 1. x need not be reduced first, since multiples of q wrap away. */
export function toFraction(x: u64): u64 {
  return x * inverseWhole + multiplyHigh(x, inverseFraction)
}

/** The same for n words in place. It omits the product of the low halves, so it is exact to within 2^-63. */
export function toFractions(words: usize): void {
  const whole = i64x2.splat(inverseWhole)
  const high = i32x4.splat(u32(inverseFraction >> 32))
  const low = i32x4.splat(u32(inverseFraction))
  const carry = i64x2.splat(1)
  for (let at = words, end = words + n * 8; at < end; at += 16) {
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

/** The `index`th field of a little-endian bit string. A field must lie within 8 bytes. */
export function readField(packed: usize, index: i32, bits: i32): u64 {
  const at = index * bits
  return (load<u64>(packed + (at >> 3)) >> (at & 7)) & ((u64(1) << bits) - 1)
}
