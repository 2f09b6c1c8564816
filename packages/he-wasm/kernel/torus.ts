import { n } from './ring'

/** Reads `count` fields as the top bits of a polynomial's first coefficients, four at a time. The rest are zeros. */
export function unpack(packed: usize, count: i32, bits: i32, torus: usize): void {
  // `bits` is even and at most 26. So four fields take whole bytes, and each lies within four.
  const starts = i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(bits))
  const bytes = i32x4.add(i32x4.mul(i32x4.shr_u(starts, 3), i32x4.splat(0x01010101)), i32x4.splat(0x03020100))
  const first = 1 << (32 - bits)
  const shifts = i32x4(first, first >> (bits & 7), first >> ((2 * bits) & 7), first >> ((3 * bits) & 7))
  const top = i32x4.splat(-first)
  for (let at = torus, end = torus + 4 * count; at < end; at += 16, packed += bits >> 1)
    v128.store(at, v128.and(i32x4.mul(v128.relaxed_swizzle(v128.load(packed), bytes), shifts), top))
  memory.fill(torus + 4 * count, 0, 4 * (n - count))
}

/** Rounds the first `count` coefficients to at most 29 bits, and packs them. Returns their end. */
export function pack(torus: usize, count: i32, bits: i32, packed: usize): usize {
  const half = u32(1) << (31 - bits)
  let pending: u64 = 0
  let pendingBits = 0
  for (let at = torus, end = torus + 4 * count; at < end; at += 4) {
    pending |= u64((load<u32>(at) + half) >> (32 - bits)) << pendingBits
    store<u64>(packed, pending)
    pendingBits += bits
    packed += pendingBits >> 3
    pending >>= pendingBits & ~7
    pendingBits &= 7
  }
  return packed + usize(pendingBits > 0)
}

/** out = x + y, over that many polynomials in a row. */
export function add(x: usize, y: usize, polynomials: i32, out: usize): void {
  for (let i = 0, end = 4 * n * polynomials; i < end; i += 16)
    v128.store(out + i, i32x4.add(v128.load(x + i), v128.load(y + i)))
}

/** out = x − y */
export function subtract(x: usize, y: usize, polynomials: i32, out: usize): void {
  for (let i = 0, end = 4 * n * polynomials; i < end; i += 16)
    v128.store(out + i, i32x4.sub(v128.load(x + i), v128.load(y + i)))
}
