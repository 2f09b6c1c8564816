import type { Charter, RecordedEvent, ServerLimits, Settings } from '@sotto/protocol'
import type { FrameBytes } from '../common/client-transport.ts'
import type { MixController } from '../mixing/mix-controller.ts'
import type { ClusterPort, Headcount } from './cluster-port.ts'
import type { FeatureContext, MeetingFeature } from './feature.ts'
import type { HeldSeats } from './held-seats.ts'
import type { LeaderArbiter } from './leader-arbiter.ts'
import type { Seat } from './seat-table.ts'

export type SeatEvent = Extract<RecordedEvent, { seat: number }>['type']

export interface MeetingContext extends FeatureContext {
  readonly settings: Settings
  readonly frameBytes: FrameBytes
  readonly limits: ServerLimits
  readonly arbiter: LeaderArbiter
  readonly mixing: MixController
  readonly heldSeats: HeldSeats
  readonly features: readonly MeetingFeature[]
  readonly events: RecordedEvent[]
  readonly cluster: ClusterPort | undefined
  readonly here: Headcount
  /** Adopts the charter if it is newer. The caller has checked its signature. */
  updateCharter(charter: Charter): void
  recordSeatEvent(type: SeatEvent, seat: Seat): void
}
