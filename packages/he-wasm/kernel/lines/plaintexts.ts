// Packed PIR reuses the external product's inner loop. The ciphertexts of a query take the place of a mask's
// rows, and plaintexts of mailboxes take the place of the digits.
import { forwardNtt } from '../ntt'
import { P1, P2 } from '../residues'
import { n, readField } from '../ring'

/** Reads `count` values from the field `first` on, centres them on zero, and puts them in NTT form. */
export function readPlaintext(packed: usize, first: i32, count: i32, bits: i32, residues: usize): void {
  memory.fill(residues, 0, 8 * n)
  for (let i = 0; i < count; i++) {
    const value = i64(readField(packed, first + i, bits) << (64 - bits)) >> (64 - bits)
    store<u64>(residues + 8 * i, u64(value + P1) | (u64(value + P2) << 32))
  }
  forwardNtt(residues)
}
