import { bytesToNumberBE } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { transcript } from '@sotto/protocol'

export function digestOf(label: string, ...parts: unknown[]): Uint8Array {
  return sha256(transcript(label, ...parts))
}

/** A digest as decimal digits in groups of five, for people to compare. */
export function digitsOf(digest: Uint8Array, count = 20): string {
  return bytesToNumberBE(digest)
    .toString()
    .slice(-count)
    .replace(/\d{5}(?!$)/g, '$& ')
}
