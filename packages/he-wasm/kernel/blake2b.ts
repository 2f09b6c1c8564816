// BLAKE2b's compression function (RFC 7693, section 3.2), on many hashes at once. Each SIMD lane has a block of its
// own, and compresses it into up to `BATCH` states. The working vectors would not fit the registers, so each call of
// G goes through the whole batch, which hides the latency of memory.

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
/** The words that each call of G in a round mixes: four columns, and then four diagonals. */
// prettier-ignore
const STEPS = memory.data<u8>([
  0, 4, 8, 12,  1, 5, 9, 13,  2, 6, 10, 14,  3, 7, 11, 15,
  0, 5, 10, 15,  1, 6, 11, 12,  2, 7, 8, 13,  3, 4, 9, 14,
])
/** Swizzles that rotate by 24 and 16 bits. A relaxed swizzle is one instruction, and exact in range. */
// prettier-ignore
const BYTE_ROTATIONS = memory.data<u8>([
  3, 4, 5, 6, 7, 0, 1, 2, 11, 12, 13, 14, 15, 8, 9, 10,
  2, 3, 4, 5, 6, 7, 0, 1, 10, 11, 12, 13, 14, 15, 8, 9,
], 16)

const BATCH = 64
/** For each of the 16 words, a vector for each hash of the batch. */
const ROW_BYTES = 16 * BATCH + 64
const WORKING = memory.data(16 * ROW_BYTES, 16)
/** The batch's first chaining value. The others differ from it only in their node offset. */
const STATE = memory.data(8 * 16, 16)

/** Starts from the first three words of a parameter block. Each later hash of a batch has the next node offset. */
export function begin(word0: u64, word1: u64, word2: u64): void {
  for (let i = 0; i < 8; i++) {
    const word = i == 0 ? word0 : i == 1 ? word1 : i == 2 ? word2 : 0
    v128.store(STATE + 16 * i, v128.xor(iv(i), i64x2.splat(word)))
  }
}

/** Continues from a digest that `compress` wrote for a single hash. */
export function resume(digest: usize): void {
  for (let i = 0; i < 8; i++) v128.store(STATE + 16 * i, v128.load64_splat(digest + 8 * i))
}

/**
 * `block` is 16 vectors. `count` is even, and the first node offset is zero. The first lane's digests go to `out`, and the second's `laneBytes` further on.
 */
export function compress(
  block: usize,
  count: i32,
  bytesSoFar: u64,
  last: bool,
  out: usize,
  laneBytes: i32,
): void {
  for (let word = 0; word < 16; word++) {
    let value = word < 8 ? v128.load(STATE + 16 * word) : iv(word - 8)
    if (word == 12) value = v128.xor(value, i64x2.splat(bytesSoFar))
    if (word == 14 && last) value = v128.not(value)
    for (let at = row(word), end = at + 16 * count; at < end; at += 32) {
      v128.store(at, value)
      v128.store(at, value, 16)
    }
  }
  for (let hash = 1; hash < count; hash++)
    v128.store(row(1) + 16 * hash, v128.xor(v128.load(STATE + 16), i64x2.splat(hash)))

  for (let round = 0; round < ROUNDS; round++) {
    let order = SIGMA + 16 * (round % 10)
    for (let words = STEPS; words < STEPS + 32; words += 4, order += 2) {
      const x = v128.load(block + 16 * usize(load<u8>(order)))
      const y = v128.load(block + 16 * usize(load<u8>(order, 1)))
      mix(
        row(load<u8>(words)),
        row(load<u8>(words, 1)),
        row(load<u8>(words, 2)),
        row(load<u8>(words, 3)),
        x,
        y,
        count,
      )
    }
  }

  for (let word = 0; word < 8; word += 2) {
    const start = v128.load(STATE + 16 * word)
    const next = v128.load(STATE + 16 * word, 16)
    const step = i64x2.splat(word == 0)
    let node = i64x2.splat(0)
    for (let hash = 0, at = row(word), to = out + 8 * word; hash < count; hash++, at += 16, to += 64) {
      const first = v128.xor(start, v128.xor(v128.load(at), v128.load(at, 8 * ROW_BYTES)))
      const second = v128.xor(
        v128.xor(next, node),
        v128.xor(v128.load(at, ROW_BYTES), v128.load(at, 9 * ROW_BYTES)),
      )
      node = i64x2.add(node, step)
      v128.store(to, i64x2.shuffle(first, second, 0, 2))
      v128.store(to + laneBytes, i64x2.shuffle(first, second, 1, 3))
    }
  }
}

/** The function G, on two hashes in each turn of the loop. */
// prettier-ignore
function mix(a: usize, b: usize, c: usize, d: usize, x: v128, y: v128, count: i32): void {
  const by24 = v128.load(BYTE_ROTATIONS), by16 = v128.load(BYTE_ROTATIONS, 16)
  for (const end = a + 16 * count; a < end; a += 32, b += 32, c += 32, d += 32) {
    let b0 = v128.load(b),                b1 = v128.load(b, 16)
    let a0 = add3(v128.load(a), x, b0),   a1 = add3(v128.load(a, 16), x, b1)
    let d0 = xorRor32(v128.load(d), a0),  d1 = xorRor32(v128.load(d, 16), a1)
    let c0 = i64x2.add(v128.load(c), d0), c1 = i64x2.add(v128.load(c, 16), d1)
    b0 = xorSwizzle(b0, c0, by24);        b1 = xorSwizzle(b1, c1, by24)
    a0 = add3(a0, y, b0);                 a1 = add3(a1, y, b1)
    d0 = xorSwizzle(d0, a0, by16);        d1 = xorSwizzle(d1, a1, by16)
    c0 = i64x2.add(c0, d0);               c1 = i64x2.add(c1, d1)
    v128.store(a, a0);                    v128.store(a, a1, 16)
    v128.store(d, d0);                    v128.store(d, d1, 16)
    v128.store(c, c0);                    v128.store(c, c1, 16)
    v128.store(b, xorRor63(b0, c0));      v128.store(b, xorRor63(b1, c1), 16)
  }
}

function iv(i: i32): v128 {
  return v128.load64_splat(IV + i * 8)
}

function row(word: i32): usize {
  return WORKING + word * ROW_BYTES
}

function add3(x: v128, y: v128, z: v128): v128 {
  return i64x2.add(i64x2.add(x, y), z)
}

// xorRorN(x, y) is x xor y, rotated right by N bits.

function xorRor32(x: v128, y: v128): v128 {
  const z = v128.xor(x, y)
  return i32x4.shuffle(z, z, 1, 0, 3, 2)
}

function xorSwizzle(x: v128, y: v128, rotation: v128): v128 {
  return v128.relaxed_swizzle(v128.xor(x, y), rotation)
}

function xorRor63(x: v128, y: v128): v128 {
  const z = v128.xor(x, y)
  return v128.or(i64x2.add(z, z), i64x2.shr_u(z, 63))
}
