import type { NodeMessage } from './messages.ts'
import type { NodeMembership } from './node-membership.ts'

export interface ShardContext {
  node: number
  meetingId: string
  membership: NodeMembership
  date(): number
  send(to: readonly number[], message: NodeMessage): void
  nextStreamId(): number
  nextSeatNumber(): number
  publishSoon(): void
}
