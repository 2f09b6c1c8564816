import {
  foldName,
  LIMITS,
  MAIN_ROOM,
  PLACES,
  type RoomSlots,
  roomSlotsFor,
  sanitizeSingleLine,
  showsNothing,
  t,
  UserError,
} from '@sotto/protocol'
import { isReservedRoomName } from '../documents.ts'
import type { LeaderState, MemberRecord } from '../leader-state.ts'
import type { Roster } from './roster.ts'

/** Each sender in a sealed room needs a place, and one place is kept for speaking to all rooms. */
function checkRoomSize(people: number): void {
  if (people >= PLACES)
    throw new UserError('limit', t('A breakout room holds at most {most} people.', { most: PLACES - 1 }))
}

/** The host's plan for the rooms: names, who goes where, and whether they are open. Masks enforce it. */
export class BreakoutPlan {
  names: string[] = []
  open: boolean
  /** By the calendar, since it is stored, and a device's other clock stands still while it sleeps. */
  closesAt: number | undefined
  /** Whether the plan was edited since the rooms were last open. Its masks are then uploaded early. */
  drafting = false
  speakingToAll = false
  /** Whether guests are told only who is in their own room. */
  isPrivate: boolean
  /** Increases whenever an earlier assignment of people to rooms stops applying. */
  arrangement = 0
  readonly #roster: Roster

  constructor({ names, open, closesAt }: LeaderState['breakouts'], roster: Roster, isPrivate = false) {
    this.isPrivate = isPrivate
    this.setNames(names)
    this.open = open
    this.closesAt = closesAt
    this.#roster = roster
  }

  get stored(): LeaderState['breakouts'] {
    return { names: [...this.names], open: this.open, closesAt: this.closesAt }
  }

  get roomSlots(): RoomSlots {
    return this.open ? roomSlotsFor(this.names.length) : 1
  }

  /** The room that someone should be in now. A plan for rooms that are not open does not count. */
  nextRoomOf({ room }: MemberRecord): number {
    return this.open ? room : MAIN_ROOM
  }

  /** For names that were stored, or that another leader chose. A duplicate gets a number. */
  setNames(names: readonly string[]): void {
    this.names = []
    for (const name of names) {
      let free = name
      for (let copy = 2; this.#isTaken(free); copy++)
        free = `${sanitizeSingleLine(name.slice(0, LIMITS.roomNameLength - 3))} ${copy}`
      this.names.push(free)
    }
  }

  add(name: string = this.#freeName()): number {
    if (this.names.length >= LIMITS.rooms)
      throw new UserError(
        'limit',
        t('A meeting can have at most {most} breakout rooms.', { most: LIMITS.rooms }),
      )
    return this.names.push(this.#validName(name))
  }

  rename(room: number, name: string): void {
    this.names[this.#indexOf(room)] = this.#validName(name, room)
  }

  remove(room: number): void {
    if (this.open) throw new UserError('state', t('Close the rooms before removing one.'))
    this.names.splice(this.#indexOf(room), 1)
    for (const record of this.#roster.records)
      record.room = record.room === room ? MAIN_ROOM : record.room - Number(record.room > room)
  }

  /** The main room, if no room has that name. */
  find(name: string | undefined): number {
    return name === undefined
      ? MAIN_ROOM
      : 1 + this.names.findIndex((one) => foldName(one) === foldName(name))
  }

  checkExists(room: number): void {
    if (room !== MAIN_ROOM) this.#indexOf(room)
  }

  isFull(room: number): boolean {
    return (
      room !== MAIN_ROOM &&
      this.#roster.present.filter(({ record }) => record.room === room).length + 1 >= PLACES
    )
  }

  assign(member: number, room: number): void {
    this.checkExists(room)
    const { record, leads } = this.#roster.requireSeated(member)
    if (record.audience)
      throw new UserError('state', t('The audience stays in the main room. Invite them to speak first.'))
    const others = this.#roster.present.filter(
      (other) => other.record.room === room && other.record !== record,
    )
    if (room !== MAIN_ROOM) checkRoomSize(others.length + 1)
    if (leads && room !== record.room) this.speakingToAll = false
    record.room = room
    this.drafting = !this.open
  }

  shuffle(bots: boolean): void {
    this.#indexOf(1)
    const people = this.#roster.present.filter(
      ({ leads, record, bot }) => !leads && !record.audience && (bots || !bot),
    )
    checkRoomSize(Math.ceil(people.length / this.names.length))
    this.#resetAbsentRooms()
    people
      .map(({ record }) => ({ record, rank: crypto.getRandomValues(new Uint32Array(1))[0]! }))
      .sort((a, b) => a.rank - b.rank)
      .forEach(({ record }, i) => (record.room = 1 + (i % this.names.length)))
    this.drafting = !this.open
  }

  start(): void {
    this.#indexOf(1)
    if (!this.open) this.#resetAbsentRooms()
    this.open = true
    this.drafting = false
  }

  /** Keeps the plan, so that it can be opened again. Only the leader's own place in it is reset. */
  close(): void {
    if (this.open) for (const { cleared, status } of this.#roster.present) cleared.help = status.help
    this.open = this.drafting = this.speakingToAll = false
    this.closesAt = undefined
    this.arrangement++
    if (this.#roster.leader) this.#roster.leader.record.room = MAIN_ROOM
  }

  /** Otherwise someone who comes back would land in a private discussion, by an older plan. */
  #resetAbsentRooms(): void {
    this.arrangement++
    for (const record of this.#roster.absent) record.room = record.roomNow = MAIN_ROOM
  }

  #indexOf(room: number): number {
    if (this.names[room - 1] === undefined)
      throw new UserError('not-found', t('There is no room {room}. Add it first.', { room }))
    return room - 1
  }

  #freeName(): string {
    let number = this.names.length + 1
    while (this.#isTaken(t('Room {number}', { number }))) number++
    return t('Room {number}', { number })
  }

  #isTaken(name: string, exceptRoom?: number): boolean {
    const others = this.names.filter((_, i) => i + 1 !== exceptRoom)
    return isReservedRoomName(name) || others.some((other) => foldName(other) === foldName(name))
  }

  #validName(name: string, room?: number): string {
    const clean = sanitizeSingleLine(name)
    if (showsNothing(clean) || clean.length > LIMITS.roomNameLength)
      throw new UserError(
        'limit',
        t('A room needs a name of 1 to {most} characters.', { most: LIMITS.roomNameLength }),
      )
    if (this.#isTaken(clean, room))
      throw new UserError(
        'invalid',
        t('The name “{name}” is taken. Give each room its own.', { name: clean }),
      )
    return clean
  }
}
