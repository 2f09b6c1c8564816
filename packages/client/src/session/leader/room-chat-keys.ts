import { randomBytes } from '@noble/curves/utils.js'
import type { SnapshotNote } from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'
import type { SeatedMember } from './roster.ts'

const HISTORY_KEPT = 64

interface RoomKey {
  readonly key: Uint8Array
  readonly people: Set<MemberRecord>
  readonly sentTo: WeakSet<SeatedMember>
  readonly notes: WeakSet<SnapshotNote>
  /** Whether a message has been sealed under it. */
  used: boolean
}

/** Delivers each room's chat key. It changes on moves, never on messages, so it reveals no more than the roster. */
export class RoomChatKeys {
  deliveries: SnapshotNote[] = []
  /** The keys of all rooms, from each snapshot at which one of them changed. The oldest come first. */
  #history: { from: number; rooms: Map<number, RoomKey> }[] = []
  #roomOf = new Map<MemberRecord, number>()

  /** Call before each snapshot. `present` is empty unless rooms are in use. `readers` hold its key. */
  update(counter: number, present: readonly SeatedMember[], readers: ReadonlySet<number>): void {
    const last = this.#history.at(-1)?.rooms ?? new Map<number, RoomKey>()
    const rooms = new Map(present.length > 0 ? last : [])
    if (present.length === 0) this.#roomOf = new Map()
    for (const { record } of present) {
      const before = this.#roomOf.get(record) ?? record.roomNow
      if (before !== record.roomNow) for (const room of [before, record.roomNow]) rooms.delete(room)
      this.#roomOf.set(record, record.roomNow)
    }
    for (const seated of present) if (readers.has(seated.seat)) this.#deliver(rooms, seated)
    for (const [room, key] of last) if (key !== rooms.get(room) && !key.used) this.#withdraw(key)
    const changed = rooms.size !== last.size || [...rooms].some(([room, key]) => key !== last.get(room))
    if (changed) this.#history = [...this.#history, { from: counter, rooms }].slice(-HISTORY_KEPT)
  }

  /** Call after a lost connection, in which deliveries may have been lost. Every room gets a new key. */
  deliverAgain(counter: number): void {
    this.update(counter, [], new Set())
  }

  currentKey(room: number): Uint8Array | undefined {
    return this.#history.at(-1)?.rooms.get(room)?.key
  }

  /** A room's key at that snapshot. With `writer`, only if they were given it, so that a guest cannot write into another room. */
  keyAt(counter: number, room: number, writer: MemberRecord | undefined): Uint8Array | undefined {
    const found = this.#at(counter, room)
    if (!found?.people.size || (writer && !found.people.has(writer))) return undefined
    found.used = true
    return found.key
  }

  holdersAt(counter: number, room: number): ReadonlySet<MemberRecord> {
    return new Set(this.#at(counter, room)?.people)
  }

  #at(counter: number, room: number): RoomKey | undefined {
    return this.#history.findLast(({ from }) => from <= counter)?.rooms.get(room)
  }

  /** Gives up a key that is replaced before it has reached everyone, so that many moves build no backlog. */
  #withdraw({ notes, people }: RoomKey): void {
    const others = this.deliveries.filter((note) => !notes.has(note))
    if (others.length < this.deliveries.length) people.clear()
    this.deliveries = others
  }

  #deliver(rooms: Map<number, RoomKey>, seated: SeatedMember): void {
    const { record, pair } = seated
    if (!rooms.has(record.roomNow))
      rooms.set(record.roomNow, {
        key: randomBytes(32),
        people: new Set(),
        sentTo: new WeakSet(),
        notes: new WeakSet(),
        used: false,
      })
    const { key, people, sentTo, notes } = rooms.get(record.roomNow)!
    if (sentTo.has(seated)) return
    sentTo.add(seated)
    people.add(record)
    this.deliveries.push({ type: 'room-key', member: record.member, body: pair.sealGroupKey('room', key) })
    notes.add(this.deliveries.at(-1)!)
  }
}
