import type { MeetingShape } from '@sotto/he-wasm'
import type {
  Charter,
  CloseReason,
  EndNotice,
  RecordedEvent,
  ServerLimits,
  ServerMessage,
  Settings,
} from '@sotto/protocol'
import type { FrameBytes } from '../common/frame-bytes.ts'
import type { MemoryBudget } from '../common/memory-budget.ts'
import type { ServerStats } from '../common/server-stats.ts'
import type { MixPipeline } from '../mixing/mix-pipeline.ts'
import type { ClusterPort, Headcount } from './cluster-port.ts'
import type { HeldSeats } from './held-seats.ts'
import type { LeaderSlot } from './leader-slot.ts'
import type { Seat, SeatTable } from './seat-table.ts'

export type SeatEvent = Extract<RecordedEvent, { seat: number }>['type']

/** What a feature may use of its meeting. */
export interface FeatureContext {
  readonly stats: ServerStats
  readonly seats: SeatTable
  readonly leaderSlot: Readonly<Pick<LeaderSlot, 'seat'>>
  /** When tick 0 began, on the monotonic clock. */
  readonly origin: number
  /** The memory limits that this meeting shares with other meetings. */
  readonly sharedBudgets: readonly MemoryBudget[]
  readonly cluster: Pick<ClusterPort, 'sendToFeature'> | undefined
  /** The people on other nodes. */
  readonly elsewhere: Headcount
  /** Whether the machine could carry the meeting after that change. */
  canCarry(change: Partial<MeetingShape>): boolean
  /** Reaches the leader on whichever node that is. */
  sendToLeader(message: ServerMessage): void
  /** Disconnects everyone on this node. If there is no reason, they reconnect to this node at once. */
  close(reason?: CloseReason, notice?: EndNotice): void
}

/** The state that the parts of a `Meeting` share. */
export interface MeetingContext extends FeatureContext {
  readonly settings: Settings
  readonly frameBytes: FrameBytes
  readonly limits: ServerLimits
  readonly leaderSlot: LeaderSlot
  readonly pipeline: MixPipeline
  readonly heldSeats: HeldSeats
  /** The most recent events, for the record that members can request. */
  readonly events: RecordedEvent[]
  readonly cluster: ClusterPort | undefined
  /** The people on this node. */
  readonly here: Headcount
  /** Adopts the charter if it is newer. The caller has checked its signature. */
  updateCharter(charter: Charter): void
  recordSeatEvent(type: SeatEvent, seat: Seat): void
}
