// The few primitives that the session is built from. All of them come from libraries.
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js'
import { managedNonce } from '@noble/ciphers/utils.js'
import { bytesToNumberBE } from '@noble/curves/utils.js'
import { hkdf } from '@noble/hashes/hkdf.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { packPadded, storedTranscript, transcript, unpackPadded } from '@sotto/protocol'
import type { z } from 'zod'

export { bytesToHex, equalBytes, hexToBytes, randomBytes } from '@noble/curves/utils.js'
export { Signer, verify } from '@sotto/protocol'

/** A random nonce of 24 bytes, and a tag of 16. */
export const SEAL_OVERHEAD = 40
const aead = managedNonce(xchacha20poly1305)

export function deriveKey(secret: Uint8Array, label: string, ...context: unknown[]): Uint8Array {
  return hkdf(sha256, secret, undefined, transcript(label, ...context), 32)
}

/** For a key that is stored, or from which stored ones follow. */
export function deriveStoredKey(secret: Uint8Array, label: string, ...context: unknown[]): Uint8Array {
  return hkdf(sha256, secret, undefined, storedTranscript(label, ...context), 32)
}

export function digestOf(label: string, ...parts: unknown[]): Uint8Array {
  return sha256(transcript(label, ...parts))
}

/** Twenty digits for people to compare, in groups of five. */
export function digitsOf(digest: Uint8Array): string {
  return bytesToNumberBE(digest)
    .toString()
    .slice(-20)
    .replace(/\d{5}(?!$)/g, '$& ')
}

/** A key for one use. Each use has its own label. */
export class SealingKey {
  readonly #key: Uint8Array

  constructor(secret: Uint8Array, label: string, ...context: unknown[]) {
    this.#key = deriveKey(secret, label, ...context)
  }

  /** The result is exactly `size` bytes, whatever the value. */
  seal(value: unknown, size: number): Uint8Array {
    return aead(this.#key).encrypt(packPadded(value, size - SEAL_OVERHEAD))
  }

  open<T>(schema: z.ZodType<T>, sealed: Uint8Array): T | undefined {
    try {
      return unpackPadded(schema, aead(this.#key).decrypt(sealed))
    } catch {
      return undefined
    }
  }
}
