import type { Handover } from '@sotto/protocol'
import type { OpenedKnock, SealedKnock } from './waiting-room.ts'

/** How a leader learns from members what earlier leaders decided. `failover/` implements it. */
export interface CatchUp {
  adopt(handover: Handover, knock: SealedKnock): void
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
