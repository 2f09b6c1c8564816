import type { NodeMessage } from './messages.ts'
import type { NodeMembership } from './node-membership.ts'

/** What the parts of one meeting's shard need from their node. */
export interface ShardContext {
  node: number
  meetingId: string
  membership: NodeMembership
  date(): number
  send(to: readonly number[], message: NodeMessage): void
  nextStreamId(): number
  nextSeatNumber(): number
  /** Asks for this node's heartbeat and leases to be published soon. */
  publishSoon(): void
}
