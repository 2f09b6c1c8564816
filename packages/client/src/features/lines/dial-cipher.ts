import { Aes256Gcm, CipherSuite, DhkemX25519HkdfSha256, HkdfSha256 } from '@hpke/core'
import { concatBytes } from '@noble/hashes/utils.js'
import {
  CALL_ID_BYTES,
  Dial,
  DIAL_BYTES,
  packPadded,
  HANDSHAKE_PIECE_BYTES,
  transcript,
  unpackPadded,
} from '@sotto/protocol'

// Plain X25519, because every client downloads and tries to decrypt every dial message. The call's own key
// comes from the handshake inside, which uses the post-quantum X-Wing.
const hpke = new CipherSuite({
  kem: new DhkemX25519HkdfSha256(),
  kdf: new HkdfSha256(),
  aead: new Aes256Gcm(),
})
const ENCAPSULATION_BYTES = 32
const TAG_BYTES = 16
const DUMMY: Dial = ['end', 0, 1, 0, new Uint8Array(CALL_ID_BYTES), 0, new Uint8Array(HANDSHAKE_PIECE_BYTES)]

export interface OutgoingDial {
  to: Uint8Array
  dial: Dial
}

/** Encrypts one person's dial messages, and finds those addressed to them. Its key lasts for one visit. */
export class DialCipher {
  readonly publicKey: Uint8Array
  readonly #keys: CryptoKeyPair
  readonly #info: Uint8Array

  static async create(meeting: Uint8Array): Promise<DialCipher> {
    const keys = await hpke.kem.generateKeyPair()
    return new DialCipher(keys, await bytesOf(keys), transcript('dial', meeting))
  }

  private constructor(keys: CryptoKeyPair, publicKey: Uint8Array, info: Uint8Array) {
    this.#keys = keys
    this.publicKey = publicKey
    this.#info = info
  }

  /** Encrypts a dummy to a throwaway key if there is nothing to send. The key is always made, to hide timing. */
  async seal(outgoing: OutgoingDial | undefined): Promise<Uint8Array> {
    const throwaway = await bytesOf(await hpke.kem.generateKeyPair())
    const { to, dial } = outgoing ?? { to: throwaway, dial: DUMMY }
    const { enc, ct } = await hpke.seal(
      { recipientPublicKey: await hpke.kem.deserializePublicKey(new Uint8Array(to)), info: this.#info },
      packPadded(dial, DIAL_BYTES - ENCAPSULATION_BYTES - TAG_BYTES),
    )
    return concatBytes(new Uint8Array(enc), new Uint8Array(ct))
  }

  async open(all: Uint8Array): Promise<Dial[]> {
    const opened: Dial[] = []
    for (let at = 0; at + DIAL_BYTES <= all.length; at += DIAL_BYTES) {
      const sealed = new Uint8Array(all.subarray(at, at + DIAL_BYTES))
      const enc = sealed.slice(0, ENCAPSULATION_BYTES)
      const recipient = { recipientKey: this.#keys, enc, info: this.#info }
      const plain = await hpke.open(recipient, sealed.slice(ENCAPSULATION_BYTES)).catch(() => undefined)
      const dial = plain && unpackPadded(Dial, new Uint8Array(plain))
      if (dial) opened.push(dial)
    }
    return opened
  }
}

async function bytesOf({ publicKey }: CryptoKeyPair): Promise<Uint8Array> {
  return new Uint8Array(await hpke.kem.serializePublicKey(publicKey))
}
