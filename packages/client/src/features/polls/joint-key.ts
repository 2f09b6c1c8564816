// The joint key, from what the trustees have said. The leader and each trustee work it out alike.
import { PUBLIC_KEY_LAYOUT } from '@sotto/he-wasm/polls'
import { type PollAnnouncement, bytes, LIMITS, list, type OfType, POLL_LIMITS, unpack } from '@sotto/protocol'
import { z } from 'zod'
import { digestOf } from '../../crypto/digest.ts'
import { HPKE_KEY_BYTES } from '../../crypto/hpke.ts'
import type { PollTranscript } from './poll-transcript.ts'

/** A key to be sent shares under, and the hash of a seed that is not yet shown. */
export const Offer = z.object({ hpkeKey: bytes(HPKE_KEY_BYTES), seedDigest: bytes(32) })

const anyBytes = bytes(0, LIMITS.messageBytes)

/** The dealer's part of the public key, and for each trustee, the shares that it is to hold. */
export const Deal = z.object({
  publicKey: anyBytes,
  parcels: list(z.object({ encapsulation: anyBytes, body: anyBytes }).nullable(), POLL_LIMITS.trustees.most),
})
export type Deal = z.infer<typeof Deal>

/** Nobody chooses the common polynomial, so long as one trustee's seed is random. */
export function commonSeedOf(transcript: PollTranscript): Uint8Array {
  return digestOf(
    'common seed',
    transcript.id,
    transcript.allStatements('offer'),
    transcript.allStatements('seed'),
  )
}

/** Nothing unless every deal is there, and can be read. */
export function jointKeyOf(transcript: PollTranscript): OfType<PollAnnouncement, 'joint-key'> | undefined {
  const parts = transcript
    .allStatements('deal')
    ?.map((body) => unpack(Deal, body)?.publicKey ?? new Uint8Array())
  const publicKey = parts && PUBLIC_KEY_LAYOUT.sum(parts)
  return publicKey && { type: 'joint-key', seed: commonSeedOf(transcript), publicKey }
}
