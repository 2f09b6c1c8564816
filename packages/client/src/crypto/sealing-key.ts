import { xchacha20poly1305 } from '@noble/ciphers/chacha.js'
import { type Cipher, managedNonce } from '@noble/ciphers/utils.js'
import { orUndefined, packInBlocks, packPadded, unpackPadded } from '@sotto/protocol'
import type { z } from 'zod'
import { deriveKey } from './kdf.ts'

/** A random nonce of 24 bytes, and a tag of 16. */
export const SEAL_OVERHEAD = 40

/** XChaCha20-Poly1305, with a random nonce at the front of each ciphertext. */
export const aead: (key: Uint8Array) => Cipher = managedNonce(xchacha20poly1305)

/** An AEAD key that is derived for one purpose, which the label names. */
export class SealingKey {
  readonly #key: Uint8Array

  constructor(secret: Uint8Array, label: string, ...context: unknown[]) {
    this.#key = deriveKey(secret, label, ...context)
  }

  /** Pads the value so that the result is exactly `size` bytes, and its length reveals nothing. */
  seal(value: unknown, size: number): Uint8Array {
    return aead(this.#key).encrypt(packPadded(value, size - SEAL_OVERHEAD))
  }

  /** Pads the value to a multiple of `blockBytes`. */
  sealInBlocks(value: unknown, blockBytes: number): Uint8Array {
    return aead(this.#key).encrypt(packInBlocks(value, blockBytes))
  }

  /** Returns undefined if the ciphertext is not authentic, or its content does not fit the schema. */
  open<T>(schema: z.ZodType<T>, sealed: Uint8Array): T | undefined {
    return orUndefined(() => unpackPadded(schema, aead(this.#key).decrypt(sealed)))
  }
}
