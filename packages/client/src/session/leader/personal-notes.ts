import type { PersonalNote, SnapshotNote } from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'
import type { SeatedMember } from './roster.ts'

/** Queues what snapshots tell one member alone. */
export class PersonalNotes {
  readonly chairsAnswers: SnapshotNote[] = []
  /** These go after the chat, or a guest could hold it up with orders. */
  readonly guestsAnswers: SnapshotNote[] = []
  /** Messages that are sent again. They go last, so that no new message waits for them. */
  readonly repeats: SnapshotNote[] = []
  readonly #lastAnswer = new WeakMap<SeatedMember, SnapshotNote>()
  readonly #readers = new WeakMap<SnapshotNote, MemberRecord>()

  /** Each member has one waiting at most. They repeat their orders until they get it. */
  answer(reader: SeatedMember, note: PersonalNote, isChair: boolean): void {
    const queue = isChair ? this.chairsAnswers : this.guestsAnswers
    if (queue.includes(this.#lastAnswer.get(reader)!)) return
    queue.push({ type: 'personal', body: reader.pair.sealNote(note) })
    this.#lastAnswer.set(reader, queue.at(-1)!)
  }

  repeat(reader: SeatedMember, note: PersonalNote): void {
    this.repeats.push({ type: 'personal', body: reader.pair.sealNote(note) })
    this.#readers.set(this.repeats.at(-1)!, reader.record)
  }

  /** Drops the repeats for someone's earlier connection, so that reconnecting cannot grow the queue. */
  forget(reader: MemberRecord): void {
    const others = this.repeats.filter((note) => this.#readers.get(note) !== reader)
    this.repeats.splice(0, Infinity, ...others)
  }
}
