import { n, readField, used } from './ring'
import { sampleUniform, SEED_BYTES } from './sampler'

/** Expands an uplink frame into a ciphertext. The unused part of c0 is never set or read. */
export function readFrame(frame: usize, bits: i32, out: usize): void {
  for (let i = 0, count = used; i < count; i++)
    store<u64>(out + i * 8, readField(frame + SEED_BYTES, i, bits) << (64 - bits))
  sampleUniform(frame, out + n * 8)
}

/** sum += term, over c1 and the used part of c0. */
export function add(sum: usize, term: usize): void {
  addWords(sum, term, used)
  addWords(sum + n * 8, term + n * 8, n)
}

/** difference = x − y */
export function subtract(x: usize, y: usize, difference: usize): void {
  for (let i = 0; i < 16 * n; i += 16)
    v128.store(difference + i, i64x2.sub(v128.load(x + i), v128.load(y + i)))
}

/** Rounds sum − own to its top bits, and packs it as a downlink frame. */
export function writeDifference(sum: usize, own: usize, c0Bits: i32, c1Bits: i32, frame: usize): void {
  const c1 = packDifference(sum, own, used, c0Bits, frame)
  packDifference(sum + n * 8, own + n * 8, n, c1Bits, c1)
}

/** Rounds a ciphertext to 48 bits a coefficient, as a partial sum for another evaluator. */
export function writePacked(cipher: usize, out: usize): void {
  for (let i = 0, count = used + n; i < count; i++)
    store<u64>(out + 6 * i, (load<u64>(wordAt(cipher, i)) + 0x8000) >> 16)
}

export function addPacked(sum: usize, packed: usize): void {
  for (let i = 0, count = used + n; i < count; i++)
    store<u64>(wordAt(sum, i), load<u64>(wordAt(sum, i)) + (load<u64>(packed + 6 * i) << 16))
}

/** The address of a coefficient, counting through the used part of c0 and then through c1. */
function wordAt(cipher: usize, index: i32): usize {
  return cipher + 8 * (index < used ? index : index - used + n)
}

function addWords(sum: usize, term: usize, count: i32): void {
  for (let i = 0; i < count * 8; i += 16)
    v128.store(sum + i, i64x2.add(v128.load(sum + i), v128.load(term + i)))
}

/** Packs two fields at a time, of up to 29 bits each. Returns their end, which must be on a byte boundary. */
function packDifference(sum: usize, own: usize, count: i32, bits: i32, out: usize): usize {
  const half = i64x2.splat(u64(1) << (63 - bits))
  let pending: u64 = 0
  let pendingBits = 0
  for (let i = 0; i < count * 8; i += 16) {
    const difference = i64x2.sub(v128.load(sum + i), v128.load(own + i))
    const fields = i64x2.shr_u(i64x2.add(difference, half), 64 - bits)
    const pair = u64(i64x2.extract_lane(fields, 0)) | (u64(i64x2.extract_lane(fields, 1)) << bits)
    store<u64>(out, pending | (pair << pendingBits))
    out += (pendingBits + 2 * bits) >> 3
    pendingBits = (pendingBits + 2 * bits) & 7
    pending = pair >> (2 * bits - pendingBits)
  }
  return out
}
