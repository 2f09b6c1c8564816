import { eddsa, type EdDSA, type EdwardsPoint } from '@noble/curves/abstract/edwards.js'
import { ed25519 } from '@noble/curves/ed25519.js'
import { equalBytes } from '@noble/curves/utils.js'
import { sha512 } from '@noble/hashes/sha2.js'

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

/** A table of a key's multiples saves two thirds of each check. It repays a key in constant use, as the leader's is. */
const USES_BEFORE_TABLE = 16
const seen = new WeakMap<Uint8Array, { uses: number; scheme: EdDSA }>()

export function verify(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean {
  const key = seen.get(publicKey) ?? { uses: 0, scheme: ed25519 }
  if (!key.scheme.verify(signature, message, publicKey, { zip215: false })) return false
  if (++key.uses === USES_BEFORE_TABLE) key.scheme = withTableFor(Uint8Array.from(publicKey))
  seen.set(publicKey, key)
  return true
}

/** The library's own scheme, on points that decode this one key to a copy with a table. */
function withTableFor(publicKey: Uint8Array): EdDSA {
  const point = ed25519.Point.fromBytes(publicKey).precompute()
  class Point extends ed25519.Point {
    static override fromBytes(bytes: Uint8Array, zip215?: boolean): EdwardsPoint {
      return equalBytes(bytes, publicKey) ? point : ed25519.Point.fromBytes(bytes, zip215)
    }
  }
  return eddsa(Point, sha512)
}
