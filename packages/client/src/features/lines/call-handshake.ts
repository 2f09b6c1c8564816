// The two messages that give a call its key: the caller's offer, and the callee's reply. Each travels in pieces, in dials.
import { randomBytes } from '@noble/curves/utils.js'
import { concatBytes } from '@noble/hashes/utils.js'
import {
  bytes,
  HANDSHAKE_PIECE_BYTES,
  HANDSHAKE_PIECES,
  packPadded,
  Signature,
  type Signer,
  SigningKey,
  transcript,
  unpackPadded,
  verify,
} from '@sotto/protocol'
import { z } from 'zod'
import { deriveKey } from '../../crypto/kdf.ts'
import { createHpkeKeys, HPKE_KEY_BYTES, HPKE_TAG_BYTES, openWith, sealTo } from '../../crypto/hpke.ts'
import type { Contact } from './contact.ts'

const ENCAPSULATION_BYTES = 1120
const REPLY_BYTES = HANDSHAKE_PIECES * HANDSHAKE_PIECE_BYTES - ENCAPSULATION_BYTES - HPKE_TAG_BYTES

/** An offer is a new X-Wing key, the caller's lasting key, its signature, and one by the key on the caller's keyBundle. */
const OFFER_AT = { lastingKey: HPKE_KEY_BYTES, byLasting: HPKE_KEY_BYTES + 32, byCard: HPKE_KEY_BYTES + 96 }

/** Sealed to the offer's key: a new secret, the callee's lasting key, and its signature. */
const Reply = z.tuple([bytes(32), SigningKey, Signature])

/** Both ends must see the same, so a host who has given either a false keyBundle cannot pass their messages on. */
export interface CallParties {
  meeting: Uint8Array
  id: Uint8Array
  caller: Omit<Contact, 'member'>
  callee: Omit<Contact, 'member'>
}

/** One end's part. A caller uses `offer` and `takeReply`, and a callee `takeOffer` and `reply`. */
export class CallHandshake {
  /** The other end's lasting key, once its signature has been checked. */
  peerKey: Uint8Array | undefined
  /** The call's key. */
  key: Uint8Array | undefined
  readonly #ends: Uint8Array
  readonly #callerCardKey: Uint8Array
  #offer: Uint8Array | undefined
  #hpkeKeys: CryptoKeyPair | undefined
  #outgoing: Uint8Array | undefined
  #sent = 0

  constructor({ meeting, id, caller, callee }: CallParties) {
    const ends = [caller, callee].map(({ name, keyBundle }) => [name, keyBundle.key, keyBundle.hpkeKey])
    this.#ends = transcript('call', meeting, id, ends)
    this.#callerCardKey = caller.keyBundle.key
  }

  /** Whether each piece of this end's message has left at least once. */
  get sentWhole(): boolean {
    return this.#sent >= HANDSHAKE_PIECES
  }

  /** The pieces take turns, since any may be lost. Nothing until the message has been made. */
  nextPiece(): [index: number, piece: Uint8Array] | undefined {
    if (!this.#outgoing) return undefined
    const index = this.#sent++ % HANDSHAKE_PIECES
    return [
      index,
      this.#outgoing.subarray(index * HANDSHAKE_PIECE_BYTES, (index + 1) * HANDSHAKE_PIECE_BYTES),
    ]
  }

  /** Anyone can make a lasting key, so the keyBundle's signature shows which person on the roster is calling. */
  async offer(lasting: Signer, keyBundle: Signer): Promise<void> {
    const { hpkeKey, hpkeKeys } = await createHpkeKeys()
    const keys = concatBytes(hpkeKey, lasting.publicKey)
    const signed = transcript('call offer', this.#ends, keys)
    this.#hpkeKeys = hpkeKeys
    this.#outgoing = this.#offer = concatBytes(keys, lasting.sign(signed), keyBundle.sign(signed))
  }

  receiveOffer(offer: Uint8Array): boolean {
    const { lastingKey, byLasting, byCard } = OFFER_AT
    const peerKey = offer.slice(lastingKey, byLasting)
    const signed = transcript('call offer', this.#ends, offer.subarray(0, byLasting))
    if (!verify(offer.subarray(byCard), signed, this.#callerCardKey)) return false
    if (!verify(offer.subarray(byLasting, byCard), signed, peerKey)) return false
    this.#offer = offer
    this.peerKey = peerKey
    return true
  }

  /** False if the offer's X-Wing key is not a key. */
  async reply(lasting: Signer): Promise<boolean> {
    const secret = randomBytes(32)
    const whole = this.#whole(secret, lasting.publicKey)
    const plain = packPadded([secret, lasting.publicKey, lasting.sign(whole)], REPLY_BYTES)
    const sealed = await sealTo(this.#offer!.subarray(0, HPKE_KEY_BYTES), this.#ends, plain)
    if (!sealed) return false
    this.#outgoing = concatBytes(sealed.encapsulation, sealed.body)
    this.key = deriveKey(secret, 'call key', whole)
    return true
  }

  async receiveReply(reply: Uint8Array): Promise<boolean> {
    const hpkeKeys = this.#hpkeKeys
    this.#hpkeKeys = undefined
    const sealed = {
      encapsulation: reply.subarray(0, ENCAPSULATION_BYTES),
      body: reply.subarray(ENCAPSULATION_BYTES),
    }
    const plain = hpkeKeys && (await openWith(hpkeKeys, this.#ends, sealed))
    const opened = plain && unpackPadded(Reply, plain)
    if (!opened) return false
    const [secret, peerKey, signature] = opened
    const whole = this.#whole(secret, peerKey)
    if (!verify(signature, whole, peerKey)) return false
    this.peerKey = peerKey
    this.key = deriveKey(secret, 'call key', whole)
    return true
  }

  #whole(secret: Uint8Array, calleeKey: Uint8Array): Uint8Array {
    return transcript('call reply', this.#ends, this.#offer, secret, calleeKey)
  }
}

/** The pieces of an offer or a reply that have come so far. */
export class PieceAssembler {
  readonly #pieces = new Map<number, Uint8Array>()

  get count(): number {
    return this.#pieces.size
  }

  /** Gives the whole message once, with the piece that completes it. */
  add(index: number, piece: Uint8Array): Uint8Array | undefined {
    if (index >= HANDSHAKE_PIECES || this.#pieces.has(index)) return undefined
    if (this.#pieces.set(index, piece).size < HANDSHAKE_PIECES) return undefined
    return concatBytes(...Array.from({ length: HANDSHAKE_PIECES }, (_, i) => this.#pieces.get(i)!))
  }
}
