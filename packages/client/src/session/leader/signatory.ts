import {
  type DismissReason,
  dismissalTranscript,
  type EndNotice,
  endTranscript,
  type LeaderMessage,
  type LeaderSignature,
  type Membership,
  membershipTranscript,
  type Ticket,
  ticketTranscript,
} from '@sotto/protocol'
import type { Authority } from '../authority.ts'
import { digestOf, hexToBytes, type Signer } from '../crypto.ts'
import type { Acquaintance } from '../ledger.ts'

export interface SignatoryOptions {
  meeting: Uint8Array
  session: Uint8Array
  authority: Authority
  signer: Signer
  /** Known to this leader alone, and the same in each of its sessions. */
  ticketSecret: Uint8Array
}

/** Signs what others relay or carry for the leader. */
export class Signatory {
  readonly #options: SignatoryOptions

  constructor(options: SignatoryOptions) {
    this.#options = options
  }

  sign(signed: Uint8Array): LeaderSignature {
    const { authority, signer } = this.#options
    return {
      charter: authority.credentials!.charter,
      leaderKey: signer.publicKey,
      signature: signer.sign(signed),
    }
  }

  dismissal(
    { seat, knockHash }: { seat: number; knockHash: Uint8Array },
    reason: DismissReason,
  ): LeaderMessage {
    const signed = this.sign(dismissalTranscript(this.#options.meeting, reason, knockHash))
    return { type: 'dismiss', seat, reason, signed }
  }

  endNotice(era: number, date: number): EndNotice {
    return { ...this.sign(endTranscript(this.#options.meeting, era, date)), era, date }
  }

  membership({ signingKey, member, nameHash }: Acquaintance, era: number): Membership {
    const { meeting, session, signer } = this.#options
    const leaderKey = signer.publicKey
    const signed = membershipTranscript(
      meeting,
      { leaderKey, session, era, member },
      hexToBytes(signingKey),
      hexToBytes(nameHash!),
    )
    return { leaderKey, session, era, member, signature: signer.sign(signed) }
  }

  /** One person gets the same one each time, so coming back again and again collects no more. */
  ticket({ signingKey }: Acquaintance): Ticket {
    const { meeting, signer, ticketSecret } = this.#options
    const id = digestOf('ticket id', ticketSecret, signingKey).slice(0, 16)
    return { id, leaderKey: signer.publicKey, signature: signer.sign(ticketTranscript(meeting, id)) }
  }
}
