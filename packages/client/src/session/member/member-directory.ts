import { type KeyBundle, type RosterEntry, type Snapshot, unpackRoster } from '@sotto/protocol'
import type { Contact } from '../../features/lines/contact.ts'

export const UNNAMED = '…'

/** The meeting as snapshots have described it: the latest rows, and the names gathered so far. */
export class MemberDirectory {
  roster: readonly RosterEntry[] = []
  /** The open breakout rooms. Room r is at index r − 1. */
  rooms: readonly string[] = []
  secondsLeft: number | undefined
  linesOn = false
  absentKeyHolders: Snapshot['absentKeyHolders'] = { count: 0, members: [] }
  readonly #cards = new Map<number, KeyBundle | undefined>()
  readonly #names = new Map<number, string>()
  /** Those whom the present leader has named. An earlier one may have given a number to someone else. */
  readonly #named = new Set<number>()

  get hasAllNames(): boolean {
    return this.roster.every(({ member }) => this.#named.has(member))
  }

  beginSession(): void {
    this.#named.clear()
  }

  update({ roster: rows, rooms, secondsLeft, notes, absentKeyHolders, lines = false }: Snapshot): void {
    const roomNames = Array.from({ length: rooms }, (_, i) => this.rooms[i] ?? `Room ${i + 1}`)
    for (const note of notes) {
      if (note.type === 'name') {
        this.#names.set(note.member, note.name)
        this.#cards.set(note.member, note.keyBundle)
        this.#named.add(note.member)
      }
      if (note.type === 'room' && note.room >= 1 && note.room <= rooms) roomNames[note.room - 1] = note.name
    }
    this.roster = unpackRoster(rows)
    this.rooms = roomNames
    this.secondsLeft = secondsLeft
    this.linesOn = lines
    this.absentKeyHolders = absentKeyHolders
  }

  has(member: number): boolean {
    return this.roster.some((row) => row.member === member)
  }

  isCallable(member: number): boolean {
    return this.linesOn && this.#cards.get(member) !== undefined
  }

  /** Its card is the leader's word, and has not been checked. */
  contactOf(member: number): Contact | undefined {
    const card = this.#cards.get(member)
    return card && this.linesOn && this.has(member) ? { member, name: this.nameOf(member), card } : undefined
  }

  /** In a large meeting a name may come a few snapshots after its row. It outlasts the row, for chat that is under way. */
  nameOf(member: number): string {
    return this.knownNameOf(member) ?? UNNAMED
  }

  knownNameOf(member: number): string | undefined {
    return this.#names.get(member)
  }
}
