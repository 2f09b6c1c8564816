import type { HandoverOffer } from '@sotto/protocol'
import type { Sealed } from '../../crypto/hpke.ts'
import type { OpenedKnock, SealedKnock } from './waiting-room.ts'

/** How a leader learns from members what earlier leaders decided. `failover/` implements it. */
export interface CatchUp {
  readonly handovers: Handovers
  /** Call each time that the server grants the lead. */
  reconnected(): void
  /**
   * Applies what a knock proves about earlier leaders. Call it after the knock's handover, if any, has
   * arrived. Returns whether a leader whom this one missed had admitted that person.
   */
  inspectKnock(knock: OpenedKnock): boolean
  /** Checks, once after each handover, whether this leader's own orders have survived it. */
  auditIfDue(): void
}

/** The knocks that are held back until their sender has handed over what earlier leaders signed. */
export interface Handovers {
  readonly pending: boolean
  /** Whether the offer describes something that the leader has not seen. */
  isWanted(offer: HandoverOffer): boolean
  /** `offer` is undefined for a knock that does not open. The handover may bring the link that opens it. */
  hold(knock: SealedKnock, offer: HandoverOffer | undefined): void
  receive(seat: number, sealed: Sealed): void
  handleSnapshotRequest(): void
  forget(seat: number): void
  clear(): void
}
