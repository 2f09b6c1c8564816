import type { MeetingShape } from '@sotto/he-wasm'
import type {
  ClientMessage,
  CloseReason,
  EndNotice,
  LeaderMessage,
  ServerLimits,
  ServerMessage,
  ServerRecord,
} from '@sotto/protocol'
import type { MemoryBudget } from '../common/memory-budget.ts'
import type { MessageDrop, ServerStats } from '../common/server-stats.ts'
import type { ClusterPort, Headcount } from './cluster-port.ts'
import type { Seat, SeatTable } from './seat-table.ts'

/** A handler for each of some message types. One that drops its message returns the reason. */
type Handlers<Message extends { type: string }, Args extends unknown[]> = {
  [M in Message as M['type']]?: (message: M, ...args: Args) => MessageDrop | void
}

/** An optional part of the server. To attach one, list it in `HubOptions.features`. */
export interface Feature {
  /** Called once for each meeting, as it opens on this node. */
  attach(meeting: FeatureContext): MeetingFeature
  /** Frees what the feature's meetings share, when the server stops. */
  close?(): Promise<void>
}

export interface FeatureContext {
  readonly stats: ServerStats
  readonly limits: ServerLimits
  readonly seats: SeatTable
  readonly arbiter: { readonly seat: Seat | undefined }
  /** When tick 0 began, on the monotonic clock. */
  readonly origin: number
  /** The memory limits that this meeting shares with other meetings. */
  readonly sharedBudgets: readonly MemoryBudget[]
  /** The same for files. They have memory of their own, so that they cannot hold up a mute. */
  readonly fileBudgets: readonly MemoryBudget[]
  readonly cluster: Pick<ClusterPort, 'sendToFeature'> | undefined
  readonly elsewhere: Headcount
  canCarry(change: Partial<MeetingShape>): boolean
  /** Reaches the leader on whichever node that is. */
  sendToLeader(message: ServerMessage): void
  /** Disconnects everyone on this node. If there is no reason, they reconnect to this node at once. */
  close(reason?: CloseReason, notice?: EndNotice): void
}

export interface MeetingFeature {
  /** Identifies the feature in messages between nodes. */
  readonly name: string
  /** The message types that the feature accepts from any seat, admitted or not. */
  readonly messages: Handlers<Exclude<ClientMessage, LeaderMessage>, [sender: Seat]>
  /** The leader's commands. In a cluster, one with a `seat` goes to that seat's node, and others to all. */
  readonly commands: Handlers<LeaderMessage, []>
  /** Receives what another node passed to `sendToFeature`. The feature has to validate it. */
  receiveFromNode(node: number, message: unknown): MessageDrop | void
  /** Returns false if the frame is not this feature's. */
  receiveFrame?(seat: number, bytes: Uint8Array, now: number, damaged: boolean): boolean
  readonly deadline?: number
  advance?(now: number): void
  /** Called each time that a snapshot request is due, which is twice a second. */
  onSnapshotRequest?(): void
  removeSeat?(seat: number): void
  readonly shape?: Partial<MeetingShape>
  addToRecord?(record: ServerRecord): void
  close(): void
}

export function dispatch(
  features: readonly MeetingFeature[],
  message: ClientMessage,
  sender?: Seat,
): MessageDrop | void {
  type Table = Partial<Record<string, (message: ClientMessage, sender?: Seat) => MessageDrop | void>>
  for (const { messages, commands } of features) {
    const handler = ((sender ? messages : commands) as Table)[message.type]
    if (handler) return handler(message, sender)
  }
  return 'forbidden'
}
