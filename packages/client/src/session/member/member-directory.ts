import {
  HIDDEN_ROOM,
  MAIN_ROOM,
  type OfType,
  type RosterEntry,
  type Snapshot,
  type SnapshotNote,
  type SpeakersSnapshot,
  t,
  unpackRoster,
} from '@sotto/protocol'
import { isChair } from '../sealed-rooms.ts'

export const UNNAMED = '…'

/** Whether this member may know who that is. */
export const isVisible = (entry: RosterEntry): boolean =>
  entry.room !== HIDDEN_ROOM || entry.nextRoom !== HIDDEN_ROOM || isChair(entry)

/** A member's view of who is in the meeting: the latest roster, and the names received so far. */
export class MemberDirectory {
  roster: readonly RosterEntry[] = []
  /** The open breakout rooms. Room r is at index r − 1. */
  rooms: readonly string[] = []
  privateRooms = false
  absentKeyHolders: Snapshot['absentKeyHolders'] = { count: 0, members: [] }
  readonly #names = new Map<number, OfType<SnapshotNote, 'name'>>()
  /** Those whom the current leader has named. An earlier one may have given a number to someone else. */
  readonly #named = new Set<number>()
  #clocks: Pick<Snapshot, 'secondsLeft' | 'speakers'> & { at: number } = { at: 0 }

  get hasAllNames(): boolean {
    return this.roster.every((entry) => this.#named.has(entry.member) || !isVisible(entry))
  }

  beginSession(): void {
    this.#named.clear()
  }

  update(snapshot: Snapshot, now = 0): void {
    const { roster, rooms, secondsLeft, speakers, notes, absentKeyHolders, privateRooms = false } = snapshot
    const roomNames = Array.from({ length: rooms }, (_, i) => this.rooms[i] ?? defaultRoomName(i + 1))
    for (const note of notes) {
      if (note.type === 'name') {
        this.#names.set(note.member, { ...note, keyBundle: undefined, messageKey: note.messageKey?.slice() })
        this.#named.add(note.member)
      }
      if (note.type === 'room' && note.room >= 1 && note.room <= rooms) roomNames[note.room - 1] = note.name
    }
    this.roster = unpackRoster(roster)
    this.rooms = roomNames
    this.privateRooms = privateRooms
    this.absentKeyHolders = absentKeyHolders
    this.#clocks = { secondsLeft, speakers, at: now }
  }

  /** Both clocks run on while no snapshots come. */
  clocksAt(now: number): { secondsLeft: number | undefined; speakers: SpeakersSnapshot } {
    const { secondsLeft, speakers = { queue: [] }, at } = this.#clocks
    const since = Math.floor((now - at) / 1000)
    const secondsUsed = speakers.secondsUsed === undefined ? undefined : speakers.secondsUsed + since
    return {
      secondsLeft: secondsLeft && Math.max(0, secondsLeft - since),
      speakers: { ...speakers, secondsUsed },
    }
  }

  has(member: number): boolean {
    return this.roster.some((entry) => entry.member === member)
  }

  /** A name may arrive a few snapshots after its roster entry. It outlasts the entry, for chat in flight. */
  nameOf(member: number): string {
    return this.knownNameOf(member) ?? UNNAMED
  }

  knownNameOf(member: number): string | undefined {
    return this.#names.get(member)?.name
  }

  /** The name in their knock, to which their keys are bound. Renaming does not change it. */
  joinedNameOf(member: number): string | undefined {
    return this.#names.get(member)?.joinedAs ?? this.knownNameOf(member)
  }

  /** As the current leader has published it. */
  messageKeyOf(member: number): Uint8Array | undefined {
    return this.#named.has(member) ? this.#names.get(member)!.messageKey : undefined
  }

  roomNameOf(room: number): string {
    return room === MAIN_ROOM ? t('Main room') : (this.rooms[room - 1] ?? defaultRoomName(room))
  }
}

const defaultRoomName = (number: number): string => t('Room {number}', { number })
