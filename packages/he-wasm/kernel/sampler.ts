// Expands a seed into the polynomial c1, exactly as SEAL does when it loads a seeded ciphertext. SEAL's
// generator is BLAKE2Xb, keyed with the seed. It gives a page of 4096 bytes for each value of a counter.
import { begin, compress, keepState, restoreState, setBlock, writeDigests } from './blake2b'
import { n, q, toFractions } from './ring'

export const SEED_BYTES = 64
const PAGE_BYTES = 4096
const PAGE_WORDS = PAGE_BYTES / 8

const COUNTER = memory.data(8, 8)
const ROOT = memory.data(128, 16)
const SPARE_PAGE = memory.data(PAGE_BYTES, 16)

const OUTPUT_LENGTH = u64(PAGE_BYTES) << 32

/** Every page's root hash begins with the key. */
function absorbKey(seed: usize): void {
  begin(0x01014040, OUTPUT_LENGTH, 0) // depth 1, fanout 1, key of 64 bytes, digest of 64 bytes
  setBlock(seed, SEED_BYTES / 8)
  compress(128, false)
  keepState()
}

/** BLAKE2X, section 2: one root hash, and then one hash of the root for each 64 bytes of output. */
function writePage(counter: u64, out: usize): void {
  restoreState()
  store<u64>(COUNTER, counter)
  setBlock(COUNTER, 1)
  compress(136, true)
  writeDigests(ROOT)

  setBlock(ROOT, 8)
  for (let node = 0; node < PAGE_BYTES / 64; node += 2) {
    begin(0x40_00000040, OUTPUT_LENGTH + node, 0x4000) // leaf, digest and inner lengths of 64 bytes
    compress(64, true)
    writeDigests(out + node * 64)
  }
}

export function sampleUniform(seed: usize, out: usize): void {
  absorbKey(seed)
  for (let page = 0; page < n / PAGE_WORDS; page++) writePage(page, out + page * PAGE_BYTES)
  const bound = u64.MAX_VALUE - (u64.MAX_VALUE % q) - 1
  if (highestHalf(out) >= u32(bound >> 32)) replaceFrom(bound, out)
  toFractions(out)
}

/** The largest of the words' upper 32 bits. */
function highestHalf(words: usize): u32 {
  let most = i32x4.splat(0)
  for (let at = words, end = words + n * 8; at < end; at += 16) most = i32x4.max_u(most, v128.load(at))
  return max<u32>(i32x4.extract_lane(most, 1), i32x4.extract_lane(most, 3))
}

/** Rejection sampling: a word at or above `bound` would bias the result, so the stream's next replaces it. */
function replaceFrom(bound: u64, words: usize): void {
  let spare = 0
  for (let at = words; at < words + n * 8; at += 8) {
    for (; load<u64>(at) >= bound; spare++) {
      if (spare % PAGE_WORDS == 0) writePage((n + spare) / PAGE_WORDS, SPARE_PAGE)
      store<u64>(at, load<u64>(SPARE_PAGE + (spare % PAGE_WORDS) * 8))
    }
  }
}
