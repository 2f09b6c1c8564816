import type { LeaderMessage, ServerMessage } from '@sotto/protocol'
import type { MessageDrop } from '../common/server-stats.ts'
import type { ExchangeSums } from '../mixing/mix-engine.ts'
import type { Claim } from './leader-arbiter.ts'

/** How many people have been admitted, and how many of them are not in the audience. */
export interface Headcount {
  people: number
  speakers: number
}

/** The other nodes of a cluster, as one meeting sees them. */
export interface ClusterPort {
  readonly elsewhere: Headcount
  /** A new leader is on this node, and other nodes have yet to report their seats to it. */
  readonly awaitingFollowers: boolean
  readonly deadline: number
  advance(now: number): void
  nextSeatNumber(): number
  allowsClaim(claim: Claim): boolean
  becomeCoordinator(): void
  /** Carries out the leader's command on each node that it concerns, this one included. */
  routeCommand(command: LeaderMessage): MessageDrop | void
  sendToLeader(message: ServerMessage): void
  /** Sends to the named feature on the meeting's other nodes. The message may be lost. */
  sendToFeature(feature: string, message: object): void
  /** Returns undefined if no other node takes part in that tick. */
  exchangeFor(tick: number, closedAt: number): ExchangeSums | undefined
  /** The seats, the leader or the epochs have changed, which the other nodes should learn soon. */
  stateChanged(): void
  charterChanged(): void
}
