import { hexToBytes } from '@noble/curves/utils.js'
import {
  dismissalTranscript,
  type DismissReason,
  type EndNotice,
  endTranscript,
  type LeaderMessage,
  type LeaderSignature,
  type Membership,
  membershipTranscript,
  type Signer,
  type Ticket,
  ticketTranscript,
} from '@sotto/protocol'
import { digestOf } from '../../crypto/digest.ts'
import type { MemberRecord } from '../leader-state.ts'
import type { LeaderTrust } from '../leader-trust.ts'

export type Dismissed = { seat: number; knockHash: Uint8Array }

export interface StatementSignerOptions {
  meeting: Uint8Array
  session: Uint8Array
  trust: LeaderTrust
  signer: Signer
  /** Known to this leader alone, and the same in each of its sessions. */
  ticketSecret: Uint8Array
}

/** Signs the leader's statements that others relay or carry: dismissals, the end, memberships and tickets. */
export class StatementSigner {
  readonly #options: StatementSignerOptions

  constructor(options: StatementSignerOptions) {
    this.#options = options
  }

  sign(signed: Uint8Array): LeaderSignature {
    const { trust, signer } = this.#options
    return {
      charter: trust.credentials!.charter,
      leaderKey: signer.publicKey,
      signature: signer.sign(signed),
    }
  }

  dismissal({ seat, knockHash }: Dismissed, reason: DismissReason): LeaderMessage {
    const signed = this.sign(dismissalTranscript(this.#options.meeting, reason, knockHash))
    return { type: 'dismiss', seat, reason, signed }
  }

  endNotice(era: number, date: number): EndNotice {
    return { ...this.sign(endTranscript(this.#options.meeting, era, date)), era, date }
  }

  membership({ signingKey, member, nameHash }: MemberRecord, era: number): Membership {
    const { meeting, session, signer } = this.#options
    const terms = { leaderKey: signer.publicKey, session, era, member }
    const signed = membershipTranscript(meeting, terms, hexToBytes(signingKey), hexToBytes(nameHash!))
    return { ...terms, signature: signer.sign(signed) }
  }

  /**
   * A person gets the same ticket each time. Otherwise they could collect many by rejoining, and give them to
   * strangers to pass the limit on people waiting.
   */
  ticket({ signingKey }: MemberRecord): Ticket {
    const { meeting, signer, ticketSecret } = this.#options
    const id = digestOf('ticket id', ticketSecret, signingKey).slice(0, 16)
    return { id, leaderKey: signer.publicKey, signature: signer.sign(ticketTranscript(meeting, id)) }
  }
}
