import type { NodeMessage } from './messages.ts'
import type { LiveNodes } from './live-nodes.ts'

export interface PartitionContext {
  node: number
  meetingId: string
  liveNodes: LiveNodes
  date(): number
  send(to: readonly number[], message: NodeMessage): void
  nextStreamId(): number
  nextSeatNumber(): number
  publishSoon(): void
}
