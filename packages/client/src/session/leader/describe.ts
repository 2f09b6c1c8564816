// The leader's state, as the masks and the snapshots need it.
import {
  ECHO_MODULUS,
  MAIN_ROOM,
  type SnapshotNote,
  type RoomSlots,
  type RosterEntry,
  type Settings,
  roomSlotsFor,
} from '@sotto/protocol'
import type { Breakouts } from './breakouts.ts'
import type { JamSearch } from './jam-search.ts'
import type { Wanted } from './masks/masks.ts'
import type { Arrangement } from './masks/upload.ts'
import type { Attendee } from './roster.ts'

export function wantedMasks(
  present: readonly Attendee[],
  breakouts: Breakouts,
  { muteMasks }: Settings,
  search: JamSearch | undefined,
): Wanted {
  const seated = present.filter(({ welcomed, known }) => welcomed && !known.audience)
  const arrange = (
    roomSlots: RoomSlots,
    people: Attendee[],
    value: (attendee: Attendee) => number,
  ): Arrangement => ({
    roomSlots,
    values: new Map(people.map((attendee) => [attendee.seat, value(attendee)])),
  })
  const inRooms = (roomSlots: RoomSlots): Arrangement =>
    arrange(roomSlots, roomSlots > 1 ? seated : [], ({ known }) => known.room)
  const { roomSlots, names, drafting, speakingToAll } = breakouts
  return {
    seats: seated.map(({ seat }) => seat),
    live: arrange(roomSlots, muteMasks ? seated : [], ({ known }) =>
      Number(!known.muted && !search?.holds(known)),
    ),
    rooms: inRooms(roomSlots),
    all: arrange(
      roomSlots,
      seated.filter(({ leads }) => leads),
      () => Number(speakingToAll),
    ),
    draft: drafting && names.length > 0 ? inRooms(roomSlotsFor(names.length)) : undefined,
  }
}

export function rowOf(
  attendee: Attendee,
  breakouts: Breakouts,
  more: Pick<RosterEntry, 'coHost' | 'held'>,
): RosterEntry {
  const { known, host, leads, bot, status, cleared, silenced, heardByAll, pair } = attendee
  const raised = (signal: 'hand' | 'help'): boolean =>
    status[signal] !== 0 && status[signal] !== cleared[signal]
  return {
    member: known.member,
    ...more,
    host,
    leader: leads,
    bot,
    muted: status.muted,
    hostMuted: known.muted,
    audience: known.audience ?? false,
    silenced,
    hand: raised('hand'),
    help: raised('help'),
    toAll: heardByAll || (leads && breakouts.speakingToAll),
    echo: pair.counter % ECHO_MODULUS,
    room: known.roomNow,
    nextRoom: breakouts.open ? known.room : MAIN_ROOM,
  }
}

export function standingNotes(
  present: readonly Attendee[],
  roomNames: readonly string[],
  lines: boolean,
): Map<string, SnapshotNote> {
  return new Map<string, SnapshotNote>([
    ...roomNames.map((name, i) => [`room ${i} ${name}`, { type: 'room', room: i + 1, name }] as const),
    // By seat, so that someone who comes back counts as news.
    ...present.map(({ seat, known: { member }, name, card }) =>
      lines && card
        ? ([`card ${seat}`, { type: 'name', member, name, card }] as const)
        : ([`seat ${seat}`, { type: 'name', member, name }] as const),
    ),
  ])
}
