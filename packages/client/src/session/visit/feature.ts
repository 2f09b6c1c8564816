import type { ServerMessage, Snapshot, Status } from '@sotto/protocol'
import type { LeaderFeatureFactory } from '../leader/leader-feature.ts'

/**
 * Which side of a feature receives a message. A message for the leader is followed by a redraw, unless it is
 * of a kind that comes by the hundred, which the next snapshot shows. The member's side redraws for itself.
 */
export type Route = 'member' | 'leader' | 'leader-no-redraw'

/** An optional part of a meeting, such as polls. This is all that the session knows about it. */
export interface Feature extends LeaderFeatureFactory {
  /** The server's messages that belong to this feature. */
  readonly routes: Partial<Record<ServerMessage['type'], Route>>
  /** Returns false if the message was forged, stale or out of place, and changed nothing. */
  receive(message: ServerMessage): boolean
  /** Reads its own fields of each authentic snapshot. It must not send or redraw here. */
  readSnapshot?(snapshot: Snapshot): void
  /** Acts on a snapshot that lists this person, once the session has acted on it. */
  afterSnapshot(): void
  /** The connection was lost, or the visit is over. */
  disconnect?(): void
  /** Fields for this person's status. They are left out of a status that carries chat. */
  readonly statusFields?: Partial<Status>
  /** While this is true, the meeting does not hear this person, and is played more quietly. */
  readonly takesMicrophone?: boolean
  /** This person has been away for long, so whatever the feature records must be muted. */
  mute?(): void
}
