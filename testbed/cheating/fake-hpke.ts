// Replaces X-Wing, which would take almost half of a simulated meeting's time. The fake hides nothing, since
// its private key is its public key. As with the real one, a body opens only with the right key,
// encapsulation and context.
import { hash, randomBytes } from 'node:crypto'
import { CipherSuite } from '@hpke/core'
import { HPKE_KEY_BYTES, HPKE_TAG_BYTES } from '@sotto/client/testing'
import { patch, together, type Undo } from '../patch.ts'

const ENCAPSULATION_BYTES = 1120

const KEM = {
  async generateKeyPair(): Promise<object> {
    const key = randomBytes(HPKE_KEY_BYTES)
    return { publicKey: key, privateKey: key }
  },
  serializePublicKey: async (key: Uint8Array) => key,
  deserializePublicKey: async (key: Uint8Array) => key,
}

const tagOf = (...parts: unknown[]): Buffer =>
  hash('sha256', Buffer.concat(parts as Uint8Array[]), 'buffer').subarray(0, HPKE_TAG_BYTES)

const bufferOf = (...parts: unknown[]): ArrayBuffer =>
  new Uint8Array(Buffer.concat(parts as Uint8Array[])).buffer

export function replaceHpke(): Undo {
  const { prototype } = CipherSuite
  Object.defineProperty(prototype, 'kem', { value: KEM, configurable: true })
  return together(
    () => void Reflect.deleteProperty(prototype, 'kem'),
    patch(prototype, 'seal', async (_, { recipientPublicKey, info }, plain) => {
      const enc = randomBytes(ENCAPSULATION_BYTES)
      return { enc: bufferOf(enc), ct: bufferOf(tagOf(recipientPublicKey, enc, info, plain), plain) }
    }),
    patch(prototype, 'open', async (_, { recipientKey, enc, info }, body) => {
      const sealed = body as Uint8Array
      const plain = sealed.subarray(HPKE_TAG_BYTES)
      const tag = tagOf((recipientKey as CryptoKeyPair).privateKey, enc, info, plain)
      if (!tag.equals(sealed.subarray(0, HPKE_TAG_BYTES))) throw new Error('The body does not open.')
      return bufferOf(plain)
    }),
  )
}
