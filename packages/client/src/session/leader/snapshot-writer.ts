import {
  type Charter,
  type LeaderMessage,
  NOTES_BYTES,
  type Signer,
  type Snapshot,
  type SnapshotNote,
} from '@sotto/protocol'
import type { LeaderState } from '../leader-state.ts'
import { StateReplicator } from './state-replicator.ts'
import { RoundRobinPacker } from './round-robin-packer.ts'
import type { LeaderEpoch } from './leader-epoch.ts'
import type { SeatedMember } from './roster.ts'

export interface SnapshotInput extends Omit<Snapshot, 'counter' | 'startsAt' | 'notes' | 'leaderState'> {
  people: number
  charter: Charter
  notes: ReadonlyMap<string, SnapshotNote>
  queues: readonly SnapshotNote[][]
  /** Those present who may have to take over. */
  successors: readonly SeatedMember[]
  leaderState: () => LeaderState
}

/** Writes the leader's snapshots. */
export class SnapshotWriter {
  /** That of the last snapshot. */
  counter = 0
  readonly #packer = new RoundRobinPacker<SnapshotNote>(NOTES_BYTES)
  readonly #signer: Signer
  #replicator: StateReplicator | undefined

  constructor(signer: Signer) {
    this.#signer = signer
  }

  /** After a lost connection, in which pages may have been lost. */
  restartReplication(): void {
    this.#replicator = undefined
  }

  write(
    epoch: LeaderEpoch,
    { people, charter, notes, queues, successors, leaderState: ledger, ...state }: SnapshotInput,
  ): LeaderMessage {
    if (!this.#replicator?.isFor(successors)) this.#replicator = new StateReplicator(successors)
    const standing = new Map<string, SnapshotNote>([
      [`charter ${charter.version}`, { type: 'charter', charter }],
      ...this.#replicator.notes,
      ...notes,
    ])
    const snapshot: Snapshot = {
      ...state,
      counter: ++this.counter,
      startsAt: epoch.startsAt,
      notes: this.#packer.next(standing, queues),
      leaderState: successors.length > 0 ? this.#replicator.nextPage(ledger()) : undefined,
    }
    const body = epoch.snapshots.seal(snapshot, people, this.#signer)
    return { type: 'snapshot', epoch: epoch.keys.epoch, body }
  }
}
