// portable.ts at OpenSSL's speed, because a server verifies strangers' signatures on its main thread.
import * as crypto from 'node:crypto'

/** RFC 8410, section 7: what precedes the 32 bytes of a secret key. */
const PKCS8_HEADER = Buffer.from('302e020100300506032b657004220420', 'hex')

/** An Ed25519 key pair. */
export class Signer {
  readonly publicKey: Uint8Array
  readonly #key: crypto.KeyObject

  constructor(secretKey: Uint8Array) {
    const key = Buffer.concat([PKCS8_HEADER, secretKey])
    this.#key = crypto.createPrivateKey({ key, format: 'der', type: 'pkcs8' })
    this.publicKey = new Uint8Array(Buffer.from(this.#key.export({ format: 'jwk' }).x!, 'base64url'))
  }

  sign(message: Uint8Array): Uint8Array {
    return new Uint8Array(crypto.sign(null, message, this.#key))
  }
}

/** Importing a key takes a quarter of a verification, and the same few keys are used again and again. */
const lastRead = new WeakMap<Uint8Array, { x: string; key: crypto.KeyObject }>()

export function verify(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean {
  const x = Buffer.from(publicKey).toString('base64url')
  const jwk = { kty: 'OKP', crv: 'Ed25519', x }
  if (lastRead.get(publicKey)?.x !== x)
    lastRead.set(publicKey, { x, key: crypto.createPublicKey({ key: jwk, format: 'jwk' }) })
  return crypto.verify(null, message, lastRead.get(publicKey)!.key, signature)
}
