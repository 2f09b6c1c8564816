// Packed selection is the external product's arithmetic with other factors: four ciphertexts of a query stand where a
// mask's rows would, and four plaintexts of mailboxes where a frame's digits would.
import { forward } from '../ntt'
import { P1, P2 } from '../residues'
import { n, readField } from '../ring'

/** Takes `fields` values for each of four plaintexts, end to end, centres them on zero, and transforms them. */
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
  forward(digits, fields)
  forward(digits + run, fields)
}
