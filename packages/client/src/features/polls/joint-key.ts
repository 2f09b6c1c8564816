// The messages of distributed key generation, and the joint public key that follows from them.
import { PUBLIC_KEY_LAYOUT } from '@sotto/he-wasm/polls'
import {
  type PollAnnouncement,
  bytes,
  LIMITS,
  list,
  type OfType,
  POLL_LIMITS,
  transcript as encode,
  unpack,
} from '@sotto/protocol'
import { z } from 'zod'
import { digestOf } from '../../crypto/digest.ts'
import { HPKE_KEY_BYTES } from '../../crypto/hpke.ts'
import type { PollTranscript } from './poll-transcript.ts'

/** A trustee's first message: the key to encrypt its shares to, and a commitment to its seed. */
export const Offer = z.object({ hpkeKey: bytes(HPKE_KEY_BYTES), seedCommitment: bytes(32) })
export type Offer = z.infer<typeof Offer>

const anyBytes = bytes(0, LIMITS.messageBytes)

/** The dealer's part of the public key, and for each trustee the secret key shares that it is to hold. */
export const Deal = z.object({
  publicKey: anyBytes,
  encryptedShares: list(
    z.object({ encapsulation: anyBytes, body: anyBytes }).nullable(),
    POLL_LIMITS.trustees.most,
  ),
})
export type Deal = z.infer<typeof Deal>

/** Nobody can choose the common polynomial, so long as one trustee's seed is random. */
export function commonSeedOf(transcript: PollTranscript): Uint8Array {
  const offers = transcript.allStatements('offer')
  return digestOf('common seed', transcript.id, offers, transcript.allStatements('seed'))
}

/** The HPKE context for the shares that one trustee sends to another. */
export function shareInfo(transcript: PollTranscript, dealer: number, holder: number): Uint8Array {
  return encode('shares', commonSeedOf(transcript), dealer, holder)
}

/** Undefined until every trustee's deal has arrived and is well formed. */
export function jointKeyOf(transcript: PollTranscript): OfType<PollAnnouncement, 'joint-key'> | undefined {
  const parts = transcript
    .allStatements('deal')
    ?.map((body) => unpack(Deal, body)?.publicKey ?? new Uint8Array())
  const publicKey = parts && PUBLIC_KEY_LAYOUT.sum(parts)
  return publicKey && { type: 'joint-key', seed: commonSeedOf(transcript), publicKey }
}
