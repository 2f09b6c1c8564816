// A message for one person is sealed to their key with HPKE, so the leader who relays it cannot read it. Plain
// X25519 will do: outside the leader's device it is also under a key from the post-quantum handshake.
import { x25519 } from '@noble/curves/ed25519.js'
import { concatBytes } from '@noble/hashes/utils.js'
import { ChatText, packInBlocks, transcript, unpackPadded } from '@sotto/protocol'
import { openWith, sealTo, X25519_HPKE } from '../../crypto/hpke.ts'
import { deriveStoredKey } from '../../crypto/kdf.ts'

const ENCAPSULATION_BYTES = 32
const PADDING_BYTES = 256

export class DirectMessageCipher {
  readonly publicKey: Uint8Array
  readonly #secretKey: Uint8Array
  readonly #meeting: Uint8Array

  /** The key follows from the identity, so that a message on its way outlasts a reload. */
  constructor(meeting: Uint8Array, identity: Uint8Array) {
    this.#meeting = meeting
    this.#secretKey = deriveStoredKey(identity, 'message key', meeting)
    this.publicKey = x25519.getPublicKey(this.#secretKey)
  }

  /** Returns undefined if the reader's key is not a valid one. */
  async seal(
    readerKey: Uint8Array,
    id: string,
    writer: number,
    text: string,
  ): Promise<Uint8Array | undefined> {
    const plain = packInBlocks(text, PADDING_BYTES)
    const sealed = await sealTo(readerKey, this.#info(id, writer), plain, X25519_HPKE)
    return sealed && concatBytes(sealed.encapsulation, sealed.body)
  }

  async open(id: string, writer: number, sealed: Uint8Array): Promise<string | undefined> {
    const [encapsulation, body] = [
      sealed.subarray(0, ENCAPSULATION_BYTES),
      sealed.subarray(ENCAPSULATION_BYTES),
    ]
    const plain = await openWith(
      this.#secretKey,
      this.#info(id, writer),
      { encapsulation, body },
      X25519_HPKE,
    )
    return plain && unpackPadded(ChatText, plain)
  }

  #info(id: string, writer: number): Uint8Array {
    return transcript('direct message', this.#meeting, id, writer)
  }
}
