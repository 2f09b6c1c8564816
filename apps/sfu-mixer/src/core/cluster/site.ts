import type { Charter, CloseReason, EndNotice, LeaderMessage, ServerMessage } from '@sotto/protocol'
import type { Chair } from '../chair.ts'
import type { PostOffice } from '../lines/post-office.ts'
import type { PollingStation } from '../polls/polling-station.ts'
import type { Seats } from '../seats.ts'
import type { Sound } from '../sound.ts'
import type { MessageDrop } from '../stats.ts'

/** A meeting on this node, as its ties to the other nodes see it. */
export interface Site {
  readonly chair: Chair
  readonly seats: Seats
  readonly sound: Sound
  readonly lines: PostOffice
  readonly polls: PollingStation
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
