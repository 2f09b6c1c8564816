import {
  type Charter,
  type LeaderMessage,
  NOTES_BYTES,
  type Signer,
  type Snapshot,
  type SnapshotNote,
} from '@sotto/protocol'
import type { LeaderState } from '../leader-state.ts'
import type { LeaderEpoch } from './leader-epoch.ts'
import type { SeatedMember } from './roster.ts'
import { RoundRobinPacker } from './round-robin-packer.ts'
import { StateReplicator } from './state-replicator.ts'

export interface SnapshotInput extends Omit<Snapshot, 'counter' | 'startsAt' | 'notes' | 'leaderState'> {
  people: number
  charter: Charter
  /** Notes that are repeated in turn, and notes that are sent once. See `RoundRobinPacker`. */
  notes: ReadonlyMap<string, SnapshotNote>
  queues: readonly SnapshotNote[][]
  /** The host and the co-hosts who are present, and may have to take over. */
  successors: readonly SeatedMember[]
  leaderState: () => LeaderState
}

/** Numbers each snapshot, fills it with notes and a page of the leader's state, and signs and seals it. */
export class SnapshotWriter {
  /** The counter of the last snapshot. */
  counter = 0
  readonly #packer = new RoundRobinPacker<SnapshotNote>(NOTES_BYTES)
  readonly #signer: Signer
  #replicator: StateReplicator | undefined

  constructor(signer: Signer) {
    this.#signer = signer
  }

  /** Call after a lost connection, in which pages may have been lost. */
  restartReplication(): void {
    this.#replicator = undefined
  }

  write(
    epoch: LeaderEpoch,
    { people, charter, notes, queues, successors, leaderState, ...fields }: SnapshotInput,
  ): LeaderMessage {
    if (!this.#replicator?.isFor(successors)) this.#replicator = new StateReplicator(successors)
    const repeated = new Map<string, SnapshotNote>([
      [`charter ${charter.version}`, { type: 'charter', charter }],
      ...this.#replicator.notes,
      ...notes,
    ])
    const snapshot: Snapshot = {
      ...fields,
      counter: ++this.counter,
      startsAt: epoch.startsAt,
      notes: this.#packer.next(repeated, queues),
      leaderState: successors.length > 0 ? this.#replicator.nextPage(leaderState()) : undefined,
    }
    const body = epoch.snapshots.seal(snapshot, people, this.#signer)
    return { type: 'snapshot', epoch: epoch.keys.epoch, body }
  }
}
