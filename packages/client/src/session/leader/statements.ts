import { hexToBytes } from '@noble/curves/utils.js'
import {
  dismissalTranscript,
  type DismissReason,
  type LeaderSignature,
  type Membership,
  membershipTranscript,
  type Removal,
  removalTranscript,
  type Ticket,
  ticketTranscript,
} from '@sotto/protocol'
import { digestOf } from '../../crypto/digest.ts'
import type { MemberRecord } from '../leader-state.ts'
import type { LeaderOptions } from './leader-options.ts'

export type Dismissed = { seat: number; knockHash: Uint8Array }
type Remover = Pick<LeaderOptions, 'meeting' | 'signer'>

export function signAsLeader({ trust, signer }: LeaderOptions, signed: Uint8Array): LeaderSignature {
  return { charter: trust.credentials!.charter, leaderKey: signer.publicKey, signature: signer.sign(signed) }
}

export function sendDismissal(options: LeaderOptions, person: Dismissed, reason: DismissReason): void {
  const signed = signAsLeader(options, dismissalTranscript(options.meeting, reason, person.knockHash))
  options.send({ type: 'dismiss', seat: person.seat, reason, signed })
}

export function signRemoval({ meeting, signer }: Remover, removed: MemberRecord, era: number): Removal {
  const key = hexToBytes(removed.signingKey)
  const signature = signer.sign(removalTranscript(meeting, key, era))
  return { key, era, leaderKey: signer.publicKey, signature }
}

export function signMembership(options: LeaderOptions, record: MemberRecord, era: number): Membership {
  const { meeting, session, signer } = options
  const { signingKey, member, nameHash } = record
  const terms = { leaderKey: signer.publicKey, session, era, member }
  const signed = membershipTranscript(meeting, terms, hexToBytes(signingKey), hexToBytes(nameHash!))
  return { ...terms, signature: signer.sign(signed) }
}

/** A person gets the same ticket each time, or they could collect many by rejoining, and give them away. */
export function signTicket({ meeting, signer, ticketSecret }: LeaderOptions, record: MemberRecord): Ticket {
  const id = digestOf('ticket id', ticketSecret, record.signingKey).slice(0, 16)
  return { id, leaderKey: signer.publicKey, signature: signer.sign(ticketTranscript(meeting, id)) }
}
