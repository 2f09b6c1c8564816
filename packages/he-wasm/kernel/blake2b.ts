// BLAKE2b's compression function (RFC 7693, section 3.2), with a hash in each of the two SIMD lanes.
import { rounds } from '../dist/blake2b-rounds'

// prettier-ignore
const IV = memory.data<u64>([
  0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
  0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
])

/** The working vector before the first round. Its first half is the chaining value. */
const START = memory.data(16 * 16, 16)

/** Starts from the first three words of a parameter block. */
export function begin(word0: u64, word1: u64, word2: u64): void {
  for (let i = 0; i < 8; i++) setWord(i, iv(i) ^ (i == 0 ? word0 : i == 1 ? word1 : i == 2 ? word2 : 0))
}

/** Continues from a digest that `compress` wrote. */
export function resume(digest: usize): void {
  for (let i = 0; i < 8; i++) setWord(i, load<u64>(digest + 8 * i))
}

/**
 * Compresses a block of 8 vectors, whose second half is taken as zeros, once for each node offset below `nodes`.
 * The first lane's digests go to `out`, and the second's `laneBytes` further on.
 */
export function compress(
  block: usize,
  nodes: i32,
  bytesSoFar: u64,
  last: bool,
  out: usize,
  laneBytes: i32,
): void {
  for (let i = 0; i < 8; i++) setWord(8 + i, iv(i))
  setWord(12, iv(4) ^ bytesSoFar)
  if (last) setWord(14, ~iv(6))
  const withoutOffset = load<u64>(START + 16)
  for (let node = 0; node < nodes; node++, out += 64) {
    setWord(1, withoutOffset ^ node)
    rounds(START, block, out, out + laneBytes)
  }
}

function iv(i: i32): u64 {
  return load<u64>(IV + 8 * i)
}

function setWord(i: i32, value: u64): void {
  v128.store(START + 16 * i, i64x2.splat(value))
}
