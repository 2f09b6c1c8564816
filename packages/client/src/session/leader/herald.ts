import {
  type Charter,
  type LeaderMessage,
  type SnapshotNote,
  NOTES_BYTES,
  type Snapshot,
} from '@sotto/protocol'
import type { Signer } from '../crypto.ts'
import type { Ledger } from '../ledger.ts'
import { Briefing } from './briefing.ts'
import { Bulletin } from './bulletin.ts'
import type { Epoch } from './epoch.ts'
import type { Attendee } from './roster.ts'

export interface News extends Omit<Snapshot, 'counter' | 'startsAt' | 'notes' | 'ledger'> {
  people: number
  charter: Charter
  notes: ReadonlyMap<string, SnapshotNote>
  queues: readonly SnapshotNote[][]
  /** Those present who may have to take over. */
  understudies: readonly Attendee[]
  ledger: () => Ledger
}

/** Writes the leader's snapshots. */
export class Herald {
  /** That of the last snapshot. */
  counter = 0
  readonly #bulletin = new Bulletin<SnapshotNote>(NOTES_BYTES)
  readonly #signer: Signer
  #briefing: Briefing | undefined

  constructor(signer: Signer) {
    this.#signer = signer
  }

  /** After a lost connection, in which pages may have been lost. */
  briefAgain(): void {
    this.#briefing = undefined
  }

  write(
    epoch: Epoch,
    { people, charter, notes, queues, understudies, ledger, ...state }: News,
  ): LeaderMessage {
    if (!this.#briefing?.isFor(understudies)) this.#briefing = new Briefing(understudies)
    const standing = new Map<string, SnapshotNote>([
      [`charter ${charter.version}`, { type: 'charter', charter }],
      ...this.#briefing.notes,
      ...notes,
    ])
    const snapshot: Snapshot = {
      ...state,
      counter: ++this.counter,
      startsAt: epoch.startsAt,
      notes: this.#bulletin.next(standing, queues),
      ledger: understudies.length > 0 ? this.#briefing.nextPage(ledger()) : undefined,
    }
    const body = epoch.snapshots.seal(snapshot, people, this.#signer)
    return { type: 'snapshot', epoch: epoch.keys.epoch, body }
  }
}
