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
import { createHpkeKeys, HPKE_TAG_BYTES, openWith, sealTo, X25519_HPKE } from '../../crypto/hpke.ts'

// Plain X25519, because every client downloads and tries to decrypt every dial message. The call's own key
// comes from the handshake inside, which uses the post-quantum X-Wing.
const hpke = X25519_HPKE
const ENCAPSULATION_BYTES = 32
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
    const { hpkeKeys, hpkeKey } = await createHpkeKeys(hpke)
    return new DialCipher(hpkeKeys, hpkeKey, transcript('dial', meeting))
  }

  private constructor(keys: CryptoKeyPair, publicKey: Uint8Array, info: Uint8Array) {
    this.#keys = keys
    this.publicKey = publicKey
    this.#info = info
  }

  /** Encrypts a dummy to a throwaway key if there is nothing to send. The key is always made, to hide timing. */
  async seal(outgoing: OutgoingDial | undefined): Promise<Uint8Array> {
    const { hpkeKey: throwaway } = await createHpkeKeys(hpke)
    const { to, dial } = outgoing ?? { to: throwaway, dial: DUMMY }
    const plain = packPadded(dial, DIAL_BYTES - ENCAPSULATION_BYTES - HPKE_TAG_BYTES)
    const { encapsulation, body } = (await sealTo(to, this.#info, plain, hpke))!
    return concatBytes(encapsulation, body)
  }

  async open(all: Uint8Array): Promise<Dial[]> {
    const opened: Dial[] = []
    for (let at = 0; at + DIAL_BYTES <= all.length; at += DIAL_BYTES) {
      const encapsulation = all.subarray(at, at + ENCAPSULATION_BYTES)
      const body = all.subarray(at + ENCAPSULATION_BYTES, at + DIAL_BYTES)
      const plain = await openWith(this.#keys, this.#info, { encapsulation, body }, hpke)
      const dial = plain && unpackPadded(Dial, plain)
      if (dial) opened.push(dial)
    }
    return opened
  }
}
