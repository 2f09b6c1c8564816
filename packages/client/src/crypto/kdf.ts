// Key derivation with HKDF-SHA256. Each purpose has its own label, so no two purposes share a key.
import { hkdf } from '@noble/hashes/hkdf.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { storedTranscript, transcript } from '@sotto/protocol'

/** The result changes with the protocol's version. */
export function deriveKey(secret: Uint8Array, label: string, ...context: unknown[]): Uint8Array {
  return hkdf(sha256, secret, undefined, transcript(label, ...context), 32)
}

/** The result is the same in every version: for a key that is stored, or that stored keys are derived from. */
export function deriveStoredKey(secret: Uint8Array, label: string, ...context: unknown[]): Uint8Array {
  return hkdf(sha256, secret, undefined, storedTranscript(label, ...context), 32)
}
