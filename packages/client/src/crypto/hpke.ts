import { Aes256Gcm, CipherSuite, HkdfSha256 } from '@hpke/core'
import { XWing } from '@hpke/hybridkem-x-wing'

const hpke = new CipherSuite({ kem: new XWing(), kdf: new HkdfSha256(), aead: new Aes256Gcm() })

export const HPKE_KEY_BYTES = 1216
export const HPKE_TAG_BYTES = 16

export interface Sealed {
  encapsulation: Uint8Array
  body: Uint8Array
}

/** A fresh key of X25519 + ML-KEM-768. */
export async function createHpkeKeys(): Promise<{ hpkeKey: Uint8Array; hpkeKeys: CryptoKeyPair }> {
  const hpkeKeys = await hpke.kem.generateKeyPair()
  return { hpkeKeys, hpkeKey: new Uint8Array(await hpke.kem.serializePublicKey(hpkeKeys.publicKey)) }
}

/** Gives nothing if the key is not a key. */
export async function sealTo(
  hpkeKey: Uint8Array,
  info: Uint8Array,
  plain: Uint8Array,
): Promise<Sealed | undefined> {
  try {
    const recipientPublicKey = await hpke.kem.deserializePublicKey(new Uint8Array(hpkeKey))
    const { enc, ct } = await hpke.seal({ recipientPublicKey, info }, plain)
    return { encapsulation: new Uint8Array(enc), body: new Uint8Array(ct) }
  } catch {
    return undefined
  }
}

export async function openWith(
  recipientKey: CryptoKeyPair,
  info: Uint8Array,
  sealed: Sealed,
): Promise<Uint8Array | undefined> {
  try {
    const recipient = { recipientKey, enc: new Uint8Array(sealed.encapsulation), info }
    return new Uint8Array(await hpke.open(recipient, new Uint8Array(sealed.body)))
  } catch {
    return undefined
  }
}
