import { bytesToNumberBE } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { transcript } from '@sotto/protocol'

export function digestOf(label: string, ...parts: unknown[]): Uint8Array {
  return sha256(transcript(label, ...parts))
}

/** A digest as twenty decimal digits in groups of five, for people to compare. */
export function digitsOf(digest: Uint8Array): string {
  return bytesToNumberBE(digest)
    .toString()
    .slice(-20)
    .replace(/\d{5}(?!$)/g, '$& ')
}
