import type { PersonalNote } from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'
import type { PersonalNotes } from './personal-notes.ts'
import type { SeatedMember } from './roster.ts'

const MESSAGES_KEPT = 100
/** A message can wait in the queue for this many snapshots, and so come later than its counter says. */
const QUEUE_SNAPSHOTS = 10

export interface RelayedMessage {
  note: PersonalNote
  writer: MemberRecord
  /** The counters of the snapshot that its writer saw, and of the last one when it was queued. */
  shownBy: number
  counter: number
  /** Whether its writer's screen showed that person as a reader. */
  isFor: (person: MemberRecord) => boolean
  /** Whether it would have, had they been present. */
  concerns: (person: MemberRecord) => boolean
}

/** Gives someone who comes back the messages that were written for them, and tells them if there were others. */
export class ChatRedelivery {
  readonly #notes: PersonalNotes
  #log: RelayedMessage[] = []
  /** The counter of the newest message that the log has dropped. */
  #droppedUpTo = -1
  /** The last snapshot that each person is known to have read. */
  readonly #seen = new WeakMap<MemberRecord, number>()
  /** The first that they read after their welcome, and whether they had been here before. */
  readonly #stays = new WeakMap<SeatedMember, { from: number; isReturn: boolean }>()

  constructor(notes: PersonalNotes) {
    this.#notes = notes
  }

  handleSeen(seated: SeatedMember, seen: number, counter: number): void {
    const before = this.#seen.get(seated.record)
    this.#seen.set(seated.record, seen)
    if (this.#stays.has(seated)) return
    this.#stays.set(seated, { from: counter, isReturn: before !== undefined })
    this.#notes.forget(seated.record)
    const since = (before ?? 0) - QUEUE_SNAPSHOTS
    const recent = this.#log.filter((message) => message.counter >= since)
    for (const message of recent) this.#repeat(seated, message)
    const isMissed = (message: RelayedMessage): boolean =>
      message.counter >= before! && this.#isMissed(seated, message)
    if (before !== undefined && (this.#droppedUpTo >= before || recent.some(isMissed)))
      this.#notes.repeat(seated, { type: 'missed' })
  }

  /** Someone who has come back since it was written lacks its key. */
  add(message: RelayedMessage, present: readonly SeatedMember[]): void {
    if (this.#log.push(message) > MESSAGES_KEPT) this.#droppedUpTo = this.#log.shift()!.counter
    for (const seated of present) {
      const stay = this.#stays.get(seated)
      if (!stay?.isReturn || stay.from <= message.shownBy) continue
      this.#repeat(seated, message)
      if (this.#isMissed(seated, message)) this.#notes.repeat(seated, { type: 'missed' })
    }
  }

  #repeat(seated: SeatedMember, { writer, isFor, note }: RelayedMessage): void {
    if (seated.record !== writer && isFor(seated.record)) this.#notes.repeat(seated, note)
  }

  #isMissed({ record }: SeatedMember, { isFor, concerns }: RelayedMessage): boolean {
    return concerns(record) && !isFor(record)
  }
}
