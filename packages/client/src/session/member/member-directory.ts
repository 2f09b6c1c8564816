import { type RosterEntry, type Snapshot, unpackRoster } from '@sotto/protocol'

export const UNNAMED = '…'

/** A member's view of who is in the meeting: the latest roster, and the names received so far. */
export class MemberDirectory {
  roster: readonly RosterEntry[] = []
  /** The open breakout rooms. Room r is at index r − 1. */
  rooms: readonly string[] = []
  secondsLeft: number | undefined
  absentKeyHolders: Snapshot['absentKeyHolders'] = { count: 0, members: [] }
  readonly #names = new Map<number, string>()
  /** Those whom the current leader has named. An earlier one may have given a number to someone else. */
  readonly #named = new Set<number>()

  get hasAllNames(): boolean {
    return this.roster.every(({ member }) => this.#named.has(member))
  }

  beginSession(): void {
    this.#named.clear()
  }

  update({ roster, rooms, secondsLeft, notes, absentKeyHolders }: Snapshot): void {
    const roomNames = Array.from({ length: rooms }, (_, i) => this.rooms[i] ?? `Room ${i + 1}`)
    for (const note of notes) {
      if (note.type === 'name') {
        this.#names.set(note.member, note.name)
        this.#named.add(note.member)
      }
      if (note.type === 'room' && note.room >= 1 && note.room <= rooms) roomNames[note.room - 1] = note.name
    }
    this.roster = unpackRoster(roster)
    this.rooms = roomNames
    this.secondsLeft = secondsLeft
    this.absentKeyHolders = absentKeyHolders
  }

  has(member: number): boolean {
    return this.roster.some((entry) => entry.member === member)
  }

  /** A name may arrive a few snapshots after its roster entry. It outlasts the entry, for chat in flight. */
  nameOf(member: number): string {
    return this.knownNameOf(member) ?? UNNAMED
  }

  knownNameOf(member: number): string | undefined {
    return this.#names.get(member)
  }
}
