// BLAKE2b's compression function (RFC 7693, section 3.2), on two hashes at once, one in each SIMD lane.

// prettier-ignore
const IV = memory.data<u64>([
  0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
  0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
])
// prettier-ignore
const SIGMA = memory.data<u8>([
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
  14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3,
  11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4,
  7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8,
  9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13,
  2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9,
  12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11,
  13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10,
  6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5,
  10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0,
])
const ROUNDS = 12
/** Swizzles that rotate by 24 and 16 bits. A relaxed swizzle is one instruction, and exact in range. */
// prettier-ignore
const BYTE_ROTATIONS = memory.data<u8>([
  3, 4, 5, 6, 7, 0, 1, 2, 11, 12, 13, 14, 15, 8, 9, 10,
  2, 3, 4, 5, 6, 7, 0, 1, 10, 11, 12, 13, 14, 15, 8, 9,
], 16)

const STATE = memory.data(8 * 16, 16)
const KEPT_STATE = memory.data(8 * 16, 16)
const BLOCK = memory.data(16 * 16, 16)
/** The block's words in the order that the rounds read them. Hashes of one block share it. */
const SCHEDULE = memory.data(ROUNDS * 16 * 16, 16)

/** Starts two hashes from the first three words of a parameter block. The second has the next node offset. */
export function begin(word0: u64, word1: u64, word2: u64): void {
  for (let i = 0; i < 8; i++) v128.store(STATE + i * 16, iv(i))
  fold(0, i64x2.splat(word0))
  fold(1, i64x2(word1, word1 + 1))
  fold(2, i64x2.splat(word2))
}

export function keepState(): void {
  memory.copy(KEPT_STATE, STATE, 8 * 16)
}

export function restoreState(): void {
  memory.copy(STATE, KEPT_STATE, 8 * 16)
}

/** Sets the block that both hashes absorb next: up to eight words, and then zeros. */
export function setBlock(block: usize, words: i32): void {
  for (let i = 0; i < 8; i++)
    v128.store(BLOCK + i * 16, i64x2.splat(i < words ? load<u64>(block + i * 8) : 0))
  for (let i = 0; i < 10 * 16; i++)
    v128.store(SCHEDULE + i * 16, v128.load(BLOCK + 16 * i32(load<u8>(SIGMA + i))))
  memory.copy(SCHEDULE + 10 * 256, SCHEDULE, (ROUNDS - 10) * 256)
}

/** Writes the two digests, one after the other. */
export function writeDigests(out: usize): void {
  for (let i = 0; i < 8; i += 2) {
    v128.store(out + i * 8, i64x2.shuffle(state(i), state(i + 1), 0, 2))
    v128.store(out + i * 8, i64x2.shuffle(state(i), state(i + 1), 1, 3), 64)
  }
}

// prettier-ignore
export function compress(bytesSoFar: u64, last: bool): void {
  let a0 = state(0), a1 = state(1), a2 = state(2), a3 = state(3)
  let b0 = state(4), b1 = state(5), b2 = state(6), b3 = state(7)
  let c0 = iv(0), c1 = iv(1), c2 = iv(2), c3 = iv(3)
  let d0 = v128.xor(iv(4), i64x2.splat(bytesSoFar)), d1 = iv(5), d2 = last ? v128.not(iv(6)) : iv(6), d3 = iv(7)

  for (let m = SCHEDULE; m < SCHEDULE + ROUNDS * 256; m += 256) {
    // Columns. Each line is half of the function G.
    a0 = add3(a0, v128.load(m,   0), b0); d0 = xorRor32(d0, a0); c0 = i64x2.add(c0, d0); b0 = xorRor24(b0, c0)
    a1 = add3(a1, v128.load(m,  32), b1); d1 = xorRor32(d1, a1); c1 = i64x2.add(c1, d1); b1 = xorRor24(b1, c1)
    a2 = add3(a2, v128.load(m,  64), b2); d2 = xorRor32(d2, a2); c2 = i64x2.add(c2, d2); b2 = xorRor24(b2, c2)
    a3 = add3(a3, v128.load(m,  96), b3); d3 = xorRor32(d3, a3); c3 = i64x2.add(c3, d3); b3 = xorRor24(b3, c3)
    a0 = add3(a0, v128.load(m,  16), b0); d0 = xorRor16(d0, a0); c0 = i64x2.add(c0, d0); b0 = xorRor63(b0, c0)
    a1 = add3(a1, v128.load(m,  48), b1); d1 = xorRor16(d1, a1); c1 = i64x2.add(c1, d1); b1 = xorRor63(b1, c1)
    a2 = add3(a2, v128.load(m,  80), b2); d2 = xorRor16(d2, a2); c2 = i64x2.add(c2, d2); b2 = xorRor63(b2, c2)
    a3 = add3(a3, v128.load(m, 112), b3); d3 = xorRor16(d3, a3); c3 = i64x2.add(c3, d3); b3 = xorRor63(b3, c3)
    // Diagonals.
    a0 = add3(a0, v128.load(m, 128), b1); d3 = xorRor32(d3, a0); c2 = i64x2.add(c2, d3); b1 = xorRor24(b1, c2)
    a1 = add3(a1, v128.load(m, 160), b2); d0 = xorRor32(d0, a1); c3 = i64x2.add(c3, d0); b2 = xorRor24(b2, c3)
    a2 = add3(a2, v128.load(m, 192), b3); d1 = xorRor32(d1, a2); c0 = i64x2.add(c0, d1); b3 = xorRor24(b3, c0)
    a3 = add3(a3, v128.load(m, 224), b0); d2 = xorRor32(d2, a3); c1 = i64x2.add(c1, d2); b0 = xorRor24(b0, c1)
    a0 = add3(a0, v128.load(m, 144), b1); d3 = xorRor16(d3, a0); c2 = i64x2.add(c2, d3); b1 = xorRor63(b1, c2)
    a1 = add3(a1, v128.load(m, 176), b2); d0 = xorRor16(d0, a1); c3 = i64x2.add(c3, d0); b2 = xorRor63(b2, c3)
    a2 = add3(a2, v128.load(m, 208), b3); d1 = xorRor16(d1, a2); c0 = i64x2.add(c0, d1); b3 = xorRor63(b3, c0)
    a3 = add3(a3, v128.load(m, 240), b0); d2 = xorRor16(d2, a3); c1 = i64x2.add(c1, d2); b0 = xorRor63(b0, c1)
  }

  fold(0, v128.xor(a0, c0)); fold(1, v128.xor(a1, c1)); fold(2, v128.xor(a2, c2)); fold(3, v128.xor(a3, c3))
  fold(4, v128.xor(b0, d0)); fold(5, v128.xor(b1, d1)); fold(6, v128.xor(b2, d2)); fold(7, v128.xor(b3, d3))
}

function iv(i: i32): v128 {
  return v128.load64_splat(IV + i * 8)
}

function state(i: i32): v128 {
  return v128.load(STATE + i * 16)
}

function fold(i: i32, value: v128): void {
  v128.store(STATE + i * 16, v128.xor(state(i), value))
}

function add3(x: v128, y: v128, z: v128): v128 {
  return i64x2.add(i64x2.add(x, y), z)
}

// xorRorN(x, y) is x xor y, rotated right by N bits.

function xorRor32(x: v128, y: v128): v128 {
  const z = v128.xor(x, y)
  return i32x4.shuffle(z, z, 1, 0, 3, 2)
}

function xorRor24(x: v128, y: v128): v128 {
  return v128.relaxed_swizzle(v128.xor(x, y), v128.load(BYTE_ROTATIONS))
}

function xorRor16(x: v128, y: v128): v128 {
  return v128.relaxed_swizzle(v128.xor(x, y), v128.load(BYTE_ROTATIONS, 16))
}

function xorRor63(x: v128, y: v128): v128 {
  const z = v128.xor(x, y)
  return v128.or(i64x2.add(z, z), i64x2.shr_u(z, 63))
}
