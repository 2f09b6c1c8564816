import type { LeaderMessage, OfType, ServerMessage, Snapshot, SnapshotNote, Status } from '@sotto/protocol'
import type { LeaderState } from '../leader-state.ts'
import type { LeaderOptions } from './leader-options.ts'
import type { Roster, SeatedMember } from './roster.ts'

/** The features' switches, which are part of the stored leader state and of every snapshot. */
export type FeatureSwitches = Pick<LeaderState, 'lines'>

export interface LeaderContext extends Pick<
  LeaderOptions,
  'signer' | 'trust' | 'settings' | 'initialState' | 'limits' | 'now' | 'date'
> {
  roster: Roster
  send: (message: LeaderMessage) => void
  /** Wraps a change to the feature's `switches`. */
  order: (change: () => void) => void
}

export interface LeaderFeatureFactory {
  /** Called each time that this person becomes the leader. */
  createLeader?(context: LeaderContext): LeaderFeature
}

export interface LeaderFeature {
  /** Is given the messages of all features, and ignores those that are not its own. */
  receive?(message: ServerMessage): void
  /** The server has granted the lead. After a reconnection, anything sent before may have been lost. */
  handleLeadGranted(): void
  handleWelcomed(seated: SeatedMember): void
  handleStatus?(seated: SeatedMember, status: Status): void
  /** Called after each snapshot that the server has asked for. */
  checkTimeouts?(): void
  readonly switches?: FeatureSwitches
  /** Fields for the next snapshot that are no part of the leader state. */
  readonly snapshotFields?: Pick<Snapshot, 'poll'>
  /** Takes over an earlier leader's switches, except those on which this leader has given its own order. */
  adopt?(snapshot: Snapshot, hasOwnOrder: (name: keyof FeatureSwitches) => boolean): void
  /** Fields that snapshots publish together with that member's name. */
  nameFields?(seated: SeatedMember): Partial<OfType<SnapshotNote, 'name'>> | undefined
  /** While this is true, nobody can be renamed. */
  readonly holdsNames?: boolean
  /** Tells the host why the feature does not work. */
  readonly problem?: string
}
