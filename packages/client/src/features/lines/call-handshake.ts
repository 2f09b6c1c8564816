import { concatBytes, randomBytes } from '@noble/curves/utils.js'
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

/** An offer holds a new X-Wing key, the caller's long-term key, and signatures by that key and the visit key. */
const OFFER_AT = {
  longTermKey: HPKE_KEY_BYTES,
  byLongTermKey: HPKE_KEY_BYTES + 32,
  byVisitKey: HPKE_KEY_BYTES + 96,
}

/** Encrypted to the offer's X-Wing key: a new secret, the callee's long-term key, and its signature. */
const Reply = z.tuple([bytes(32), SigningKey, Signature])

/** Both ends must agree on this, so a host who gave either a false key bundle cannot relay the handshake. */
export interface CallParties {
  meeting: Uint8Array
  id: Uint8Array
  caller: Omit<Contact, 'member'>
  callee: Omit<Contact, 'member'>
}

/** One call's authenticated key exchange: the caller's offer and the callee's reply, each sent in pieces. */
export class CallHandshake {
  /** The other end's long-term key, once its signature has been verified. */
  peerKey: Uint8Array | undefined
  key: Uint8Array | undefined
  readonly #parties: Uint8Array
  readonly #callerVisitKey: Uint8Array
  #offer: Uint8Array | undefined
  #hpkeKeys: CryptoKeyPair | undefined
  #outgoing: Uint8Array | undefined
  #sent = 0

  constructor({ meeting, id, caller, callee }: CallParties) {
    const parties = [caller, callee].map(({ name, keyBundle }) => [name, keyBundle.key, keyBundle.hpkeKey])
    this.#parties = transcript('call', meeting, id, parties)
    this.#callerVisitKey = caller.keyBundle.key
  }

  get sentWhole(): boolean {
    return this.#sent >= HANDSHAKE_PIECES
  }

  /** Cycles through the pieces, since any may be lost. Undefined until the message has been made. */
  nextPiece(): [index: number, piece: Uint8Array] | undefined {
    if (!this.#outgoing) return undefined
    const index = this.#sent++ % HANDSHAKE_PIECES
    const start = index * HANDSHAKE_PIECE_BYTES
    return [index, this.#outgoing.subarray(start, start + HANDSHAKE_PIECE_BYTES)]
  }

  /** Anyone can make a long-term key, so the visit key's signature shows which member is calling. */
  async offer(longTermKey: Signer, visitKey: Signer): Promise<void> {
    const { hpkeKey, hpkeKeys } = await createHpkeKeys()
    const keys = concatBytes(hpkeKey, longTermKey.publicKey)
    const signed = transcript('call offer', this.#parties, keys)
    this.#hpkeKeys = hpkeKeys
    this.#outgoing = this.#offer = concatBytes(keys, longTermKey.sign(signed), visitKey.sign(signed))
  }

  receiveOffer(offer: Uint8Array): boolean {
    const { longTermKey, byLongTermKey, byVisitKey } = OFFER_AT
    const peerKey = offer.slice(longTermKey, byLongTermKey)
    const signed = transcript('call offer', this.#parties, offer.subarray(0, byLongTermKey))
    if (!verify(offer.subarray(byVisitKey), signed, this.#callerVisitKey)) return false
    if (!verify(offer.subarray(byLongTermKey, byVisitKey), signed, peerKey)) return false
    this.#offer = offer
    this.peerKey = peerKey
    return true
  }

  /** Returns false if the offer's X-Wing key is malformed. */
  async reply(longTermKey: Signer): Promise<boolean> {
    const secret = randomBytes(32)
    const signed = this.#replyTranscript(secret, longTermKey.publicKey)
    const plain = packPadded([secret, longTermKey.publicKey, longTermKey.sign(signed)], REPLY_BYTES)
    const sealed = await sealTo(this.#offer!.subarray(0, HPKE_KEY_BYTES), this.#parties, plain)
    if (!sealed) return false
    this.#outgoing = concatBytes(sealed.encapsulation, sealed.body)
    this.key = deriveKey(secret, 'call key', signed)
    return true
  }

  async receiveReply(reply: Uint8Array): Promise<boolean> {
    const hpkeKeys = this.#hpkeKeys
    this.#hpkeKeys = undefined
    const sealed = {
      encapsulation: reply.subarray(0, ENCAPSULATION_BYTES),
      body: reply.subarray(ENCAPSULATION_BYTES),
    }
    const plain = hpkeKeys && (await openWith(hpkeKeys, this.#parties, sealed))
    const opened = plain && unpackPadded(Reply, plain)
    if (!opened) return false
    const [secret, peerKey, signature] = opened
    const signed = this.#replyTranscript(secret, peerKey)
    if (!verify(signature, signed, peerKey)) return false
    this.peerKey = peerKey
    this.key = deriveKey(secret, 'call key', signed)
    return true
  }

  #replyTranscript(secret: Uint8Array, calleeKey: Uint8Array): Uint8Array {
    return transcript('call reply', this.#parties, this.#offer, secret, calleeKey)
  }
}

/** Collects the pieces of an offer or a reply. */
export class PieceAssembler {
  readonly #pieces = new Map<number, Uint8Array>()

  get count(): number {
    return this.#pieces.size
  }

  /** Returns the whole message once, with the piece that completes it. */
  add(index: number, piece: Uint8Array): Uint8Array | undefined {
    if (index >= HANDSHAKE_PIECES || this.#pieces.has(index)) return undefined
    if (this.#pieces.set(index, piece).size < HANDSHAKE_PIECES) return undefined
    return concatBytes(...Array.from({ length: HANDSHAKE_PIECES }, (_, i) => this.#pieces.get(i)!))
  }
}
