import type { Handover } from '@sotto/protocol'
import type { OpenedKnock, SealedKnock } from './waiting-room.ts'

/** How a leader learns from members what earlier leaders decided. `failover/` implements it. */
export interface CatchUp {
  adopt(handover: Handover, knock: SealedKnock): void
  /** Call each time that the server grants the lead. */
  reconnected(): void
  /** Call after any handover. Applies what the knock proves, and returns whether a missed leader admitted them. */
  inspectKnock(knock: OpenedKnock): boolean
  /** Checks, once after each handover, whether this leader's own orders have survived it. */
  auditIfDue(): void
}
