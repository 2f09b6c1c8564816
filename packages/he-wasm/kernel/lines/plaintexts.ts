// Packed PIR reuses the external product's inner loop. Four ciphertexts of a query take the place of a mask's
// rows, and four plaintexts of mailboxes take the place of the digits.
import { forwardNtt } from '../ntt'
import { P1, P2 } from '../residues'
import { n, readField } from '../ring'

/** Reads `fields` values for each of four plaintexts, centres them on zero, and puts them in NTT form. */
export function readPlaintexts(packed: usize, fields: i32, bits: i32, digits: usize): void {
  const run = 16 * n
  memory.fill(digits, 0, 2 * run)
  for (let row = 0; row < 4; row++) {
    const residues = digits + (row >> 1) * run + (row & 1) * 8
    for (let i = 0; i < fields; i++) {
      const value = i64(readField(packed, row * fields + i, bits) << (64 - bits)) >> (64 - bits)
      store<u64>(residues + 16 * i, u64(value + P1) | (u64(value + P2) << 32))
    }
  }
  forwardNtt(digits, fields)
  forwardNtt(digits + run, fields)
}
