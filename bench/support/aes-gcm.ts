import { createCipheriv, createDecipheriv, generateKeySync } from 'node:crypto'

export const NONCE_BYTES = 12
const TAG_BYTES = 16

export interface AesGcm {
  seal(plain: NodeJS.ArrayBufferView, nonce: Buffer): Buffer
  open(sealed: Buffer): Buffer
}

/** Node's native AES-GCM under a new key, as a baseline. A sealed message is nonce, ciphertext and tag. */
export function aesGcm(bits: 128 | 192 | 256): AesGcm {
  const algorithm = `aes-${bits}-gcm` as const
  // A key given as bytes would be imported again for each message, which takes longer than the encryption.
  const key = generateKeySync('aes', { length: bits })
  return {
    seal(plain, nonce) {
      const cipher = createCipheriv(algorithm, key, nonce)
      return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()])
    },
    open(sealed) {
      const decipher = createDecipheriv(algorithm, key, sealed.subarray(0, NONCE_BYTES))
      decipher.setAuthTag(sealed.subarray(-TAG_BYTES))
      return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()])
    },
  }
}
