import {
  bytes,
  LIMITS,
  pack,
  PollAnnouncement,
  type PollBroadcast,
  PollReply,
  Signature,
  type Signer,
  transcript,
  TrusteeStatement,
  unpack,
  verify,
} from '@sotto/protocol'
import { z } from 'zod'
import { digestOf } from '../../crypto/digest.ts'
import { SEAL_OVERHEAD, SealingKey } from '../../crypto/sealing-key.ts'
import type { PairChannel } from '../../session/pair-channel.ts'

/** A trustee's statement carries its own signature. An announcement needs the leader's. */
const Envelope = z.union([
  TrusteeStatement,
  z.object({ content: bytes(1, LIMITS.messageBytes), signature: Signature }),
])

const LENGTH_BYTES = 4
/** A notice is padded to hide the question's length, and the exact size of the roll. */
const NOTICE_BYTES = { fixed: 4608, perVoter: 48, voterStep: 16 }

/** Hides one poll's messages from the server. Every member has the key, so each message is also signed. */
export class PollChannel {
  readonly #key: SealingKey
  readonly #keyDigest: Uint8Array
  readonly #leaderKey: Uint8Array

  constructor(pollKey: Uint8Array, leaderKey: Uint8Array) {
    this.#key = new SealingKey(pollKey, 'poll channel key')
    this.#keyDigest = digestOf('poll key', pollKey)
    this.#leaderKey = leaderKey
  }

  seal(message: PollBroadcast, leader: Signer): Uint8Array {
    if (message.type === 'statement') return this.sealReply(message)
    const content = pack(message)
    const envelope = { content, signature: leader.sign(this.#signedPart(content)) }
    if (message.type !== 'notice') return this.#seal(envelope)
    const { fixed, perVoter, voterStep } = NOTICE_BYTES
    const paddedVoters = voterStep * Math.ceil(message.notice.roll.length / voterStep)
    return this.#key.seal(envelope, fixed + perVoter * paddedVoters)
  }

  open(body: Uint8Array): PollBroadcast | undefined {
    const envelope = this.#key.open(Envelope, body)
    if (!envelope || 'type' in envelope) return envelope
    const { content, signature } = envelope
    return verify(signature, this.#signedPart(content), this.#leaderKey)
      ? unpack(PollAnnouncement, content)
      : undefined
  }

  sealReply(reply: PollReply): Uint8Array {
    return this.#seal(reply)
  }

  openReply(body: Uint8Array): PollReply | undefined {
    return this.#key.open(PollReply, body)
  }

  #seal(value: unknown): Uint8Array {
    return this.#key.seal(value, pack(value).length + LENGTH_BYTES + SEAL_OVERHEAD)
  }

  #signedPart(content: Uint8Array): Uint8Array {
    return transcript('poll announcement', this.#keyDigest, content)
  }
}

/** The key of a poll's channel. `late` is true for someone who has come in while the poll is under way. */
const PollKeyDelivery = z.object({ key: bytes(32), late: z.boolean() })
type PollKeyDelivery = z.infer<typeof PollKeyDelivery>
const DELIVERY = { label: 'poll delivery key', bytes: 96 }

export function sealPollKey(pair: PairChannel, delivery: PollKeyDelivery): Uint8Array {
  return pair.sealingKey(DELIVERY.label).seal(delivery, DELIVERY.bytes)
}

export function openPollKey(pair: PairChannel, body: Uint8Array): PollKeyDelivery | undefined {
  return pair.sealingKey(DELIVERY.label).open(PollKeyDelivery, body)
}
