import type { Charter, CloseReason, EndNotice, LeaderMessage, ServerMessage } from '@sotto/protocol'
import type { LeaderSlot } from '../meeting/leader-slot.ts'
import type { PirServer } from '../features/lines/pir-server.ts'
import type { PollRelay } from '../features/polls/poll-relay.ts'
import type { SeatTable } from '../meeting/seat-table.ts'
import type { MixPipeline } from '../mixing/mix-pipeline.ts'
import type { MessageDrop } from '../common/server-stats.ts'

/** A meeting on this node, as its ties to the other nodes see it. */
export interface Site {
  readonly chair: LeaderSlot
  readonly seats: SeatTable
  readonly sound: MixPipeline
  readonly lines: PirServer
  readonly polls: PollRelay
  /** Those who have been admitted on other nodes. */
  readonly elsewhere: { people: number }
  /** Carries out an order as far as this node goes. `owner` is the leader's `sessionTag`. */
  obey(message: LeaderMessage, owner: number): MessageDrop | void
  /** To the leader, if that is here, or else towards its node. */
  tellLeader(message: ServerMessage): void
  amend(charter: Charter): void
  announcePresence(): void
  /** With no reason, people come straight back to this node. */
  close(reason?: CloseReason, notice?: EndNotice): void
}
