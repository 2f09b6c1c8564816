// Public-key encryption: HPKE (RFC 9180) with X-Wing, the hybrid of X25519 and ML-KEM-768.
import { Aes256Gcm, CipherSuite, HkdfSha256, type KemInterface } from '@hpke/core'
// @hpke/core's class of this name needs WebCrypto's X25519, which only browsers from 2025 have.
import { DhkemX25519HkdfSha256 } from '@hpke/dhkem-x25519'
import { XWing } from '@hpke/hybridkem-x-wing'

const hpkeSuite = (kem: KemInterface): CipherSuite =>
  new CipherSuite({ kem, kdf: new HkdfSha256(), aead: new Aes256Gcm() })
const X_WING_KEM = new XWing()
const X_WING = hpkeSuite(X_WING_KEM)
/** Not post-quantum, and far smaller. Each use says why it is enough. */
export const X25519_HPKE = hpkeSuite(new DhkemX25519HkdfSha256())

export const HPKE_KEY_BYTES = 1216
export const HPKE_TAG_BYTES = 16

export interface Sealed {
  encapsulation: Uint8Array
  body: Uint8Array
}

export async function createHpkeKeys(
  hpke = X_WING,
): Promise<{ hpkeKey: Uint8Array; hpkeKeys: CryptoKeyPair }> {
  const hpkeKeys = await hpke.kem.generateKeyPair()
  return { hpkeKeys, hpkeKey: new Uint8Array(await hpke.kem.serializePublicKey(hpkeKeys.publicKey)) }
}

/** The public key for a secret key, which in X-Wing is any 32 bytes. */
export async function hpkeKeyOf(secretKey: Uint8Array): Promise<Uint8Array> {
  const { publicKey } = await X_WING_KEM.generateKeyPairDerand(new Uint8Array(secretKey))
  return new Uint8Array(await X_WING_KEM.serializePublicKey(publicKey))
}

/** Returns undefined if `hpkeKey` is not a valid public key. */
export async function sealTo(
  hpkeKey: Uint8Array,
  info: Uint8Array,
  plain: Uint8Array,
  hpke = X_WING,
): Promise<Sealed | undefined> {
  try {
    const recipientPublicKey = await hpke.kem.deserializePublicKey(new Uint8Array(hpkeKey))
    const { enc, ct } = await hpke.seal({ recipientPublicKey, info }, plain)
    return { encapsulation: new Uint8Array(enc), body: new Uint8Array(ct) }
  } catch {
    return undefined
  }
}

/** Returns undefined if the message was changed, or sealed to another key or with other `info`. */
export async function openWith(
  key: CryptoKeyPair | Uint8Array,
  info: Uint8Array,
  sealed: Sealed,
  hpke = X_WING,
): Promise<Uint8Array | undefined> {
  try {
    const recipientKey =
      key instanceof Uint8Array ? await hpke.kem.deserializePrivateKey(new Uint8Array(key)) : key
    const recipient = { recipientKey, enc: new Uint8Array(sealed.encapsulation), info }
    return new Uint8Array(await hpke.open(recipient, new Uint8Array(sealed.body)))
  } catch {
    return undefined
  }
}
