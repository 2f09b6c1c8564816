// What the view and the journal both read from the parts of a visit.
import type { MeetingDetails, Pin } from '@sotto/protocol'
import { type Attendance, attendanceOf } from '../attendance.ts'
import type { ChairSource } from '../chair-source.ts'
import { isVisible } from '../member/member-directory.ts'
import type { Observation } from './journal.ts'
import type { VisitParts } from './visit-parts.ts'

export function detailsOf({ member }: VisitParts, source: ChairSource | undefined): MeetingDetails {
  const { title, startsAt, agenda } = source?.documents.details ?? member.posts.details ?? {}
  return { title, startsAt, agenda }
}

/** A chair has every room's. Anyone else has those for everyone, and for the room that they are in. */
export function pinsOf({ member }: VisitParts, source: ChairSource | undefined): Pin[] {
  const isForMe = ({ room }: Pin): boolean => room === undefined || room === member.rosterEntry?.room
  const pins = source ? (source.documents.pins ?? []) : member.posts.ofType('pin').filter(isForMe)
  return pins.map(({ id, text, room }) => ({ id, text, room }))
}

export function attendanceIn(
  { documents: { roll }, records }: ChairSource,
  people: readonly { member: number; name: string | undefined }[],
): Attendance | undefined {
  if (!roll?.entries.length) return undefined
  const passes = new Map(records.map(({ member, pass }) => [member, pass]))
  return attendanceOf(
    roll,
    people.map(({ member, name = '' }) => ({ member, name, pass: passes.get(member) })),
  )
}

export function observe(parts: VisitParts): Observation {
  const { directory } = parts.member
  const source = parts.election.chairSource
  const seen = directory.roster.filter(isVisible).map(({ member }) => ({
    member,
    name: directory.knownNameOf(member),
    joinedAs: directory.joinedNameOf(member),
  }))
  // A guest who sees only their own room is not to learn when someone in another leaves.
  const isLimited = directory.privateRooms && directory.rooms.length > 0 && !source
  const earlier = isLimited ? (parts.journal.journal?.present ?? []) : []
  const people = [...earlier.filter(({ member }) => !seen.some((one) => one.member === member)), ...seen]
  const nameOfRoom = (room: number): string => source?.breakouts.names[room - 1] ?? directory.roomNameOf(room)
  return {
    ...detailsOf(parts, source),
    people,
    pins: pinsOf(parts, source).map(({ text, room }) => ({
      text,
      room: room === undefined ? undefined : nameOfRoom(room),
    })),
    attendance: source && attendanceIn(source, people),
  }
}
