import { ed25519 } from '@noble/curves/ed25519.js'

/** An Ed25519 key pair. */
export class Signer {
  readonly publicKey: Uint8Array
  readonly #secretKey: Uint8Array

  constructor(secretKey: Uint8Array) {
    this.#secretKey = secretKey
    this.publicKey = ed25519.getPublicKey(secretKey)
  }

  sign(message: Uint8Array): Uint8Array {
    return ed25519.sign(message, this.#secretKey)
  }
}

export function verify(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean {
  return ed25519.verify(signature, message, publicKey, { zip215: false })
}
