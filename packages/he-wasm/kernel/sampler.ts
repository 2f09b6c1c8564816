// Expands a seed into the polynomial c1, exactly as SEAL does when it loads a seeded ciphertext. SEAL's
// generator is BLAKE2Xb, keyed with the seed. It gives a page of 4096 bytes for each value of a counter.
import { begin, compress, resume } from './blake2b'
import { toFractions, toTorus } from './fractions'
import { n as ringSize } from './ring'

const PAGE_BYTES = 4096
const PAGE_WORDS = PAGE_BYTES / 8

const BLOCK = memory.data(8 * 16, 16)
/** Each has a digest for both lanes. */
const KEYED = memory.data(2 * 64, 16)
const ROOTS = memory.data(2 * 64, 16)
const SPARE_PAGES = memory.data(2 * PAGE_BYTES, 16)

const OUTPUT_LENGTH = u64(PAGE_BYTES) << 32

/** Every page's root hash begins with the key. */
function absorbKey(seed: usize): void {
  begin(0x01014040, OUTPUT_LENGTH, 0) // depth 1, fanout 1, key of 64 bytes, digest of 64 bytes
  for (let i = 0; i < 8; i++) v128.store(BLOCK + 16 * i, v128.load64_splat(seed + 8 * i))
  compress(BLOCK, 1, 128, false, KEYED, 64)
}

/** BLAKE2X, section 2: one root hash, and then one hash of the root for each 64 bytes of output. Each lane makes a page. */
function writeTwoPages(counter: u64, out: usize): void {
  resume(KEYED)
  memory.fill(BLOCK, 0, 8 * 16)
  v128.store(BLOCK, i64x2(counter, counter + 1))
  compress(BLOCK, 1, 136, true, ROOTS, 64)

  for (let i = 0; i < 8; i++)
    v128.store(BLOCK + 16 * i, i64x2(load<u64>(ROOTS + 8 * i), load<u64>(ROOTS + 8 * i, 64)))
  begin(0x40_00000040, OUTPUT_LENGTH, 0x4000) // leaf, digest and inner lengths of 64 bytes
  compress(BLOCK, PAGE_BYTES / 64, 64, true, out, PAGE_BYTES)
}

export function sampleFractions(seed: usize, n: i32, modulus: usize, fractions: usize): void {
  sampleWords(seed, n, modulus, fractions)
  toFractions(fractions, n, modulus)
}

/** `scratch` must hold a polynomial of wide fractions. */
export function sampleTorus(seed: usize, modulus: usize, scratch: usize, torus: usize): void {
  sampleWords(seed, ringSize, modulus, scratch)
  toTorus(scratch, modulus, torus)
}

/** Writes `n` words of 64 bits, which are uniform mod q. */
function sampleWords(seed: usize, n: i32, modulus: usize, out: usize): void {
  absorbKey(seed)
  for (let page = 0; page < n / PAGE_WORDS; page += 2) writeTwoPages(page, out + page * PAGE_BYTES)
  const bound = u64.MAX_VALUE - (u64.MAX_VALUE % load<u64>(modulus)) - 1
  if (highestHalf(out, n) >= u32(bound >> 32)) replaceFrom(bound, out, n)
}

/** The largest of the words' upper 32 bits. */
function highestHalf(words: usize, n: i32): u32 {
  let most = i32x4.splat(0)
  for (let at = words, end = words + n * 8; at < end; at += 16) most = i32x4.max_u(most, v128.load(at))
  return max<u32>(i32x4.extract_lane(most, 1), i32x4.extract_lane(most, 3))
}

/** Rejection sampling: a word at or above `bound` would bias the result, so the stream's next replaces it. */
function replaceFrom(bound: u64, words: usize, n: i32): void {
  let spare = 0
  for (let at = words; at < words + n * 8; at += 8) {
    for (; load<u64>(at) >= bound; spare++) {
      if (spare % (2 * PAGE_WORDS) == 0) writeTwoPages((n + spare) / PAGE_WORDS, SPARE_PAGES)
      store<u64>(at, load<u64>(SPARE_PAGES + (spare % (2 * PAGE_WORDS)) * 8))
    }
  }
}
