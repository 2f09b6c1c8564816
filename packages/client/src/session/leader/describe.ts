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
import type { BreakoutPlan } from './breakout-plan.ts'
import type { LeaderFeature } from './leader-feature.ts'
import type { JammerSearch } from './jammer-search.ts'
import type { WantedMasks } from './masks/mask-reconciler.ts'
import type { MaskValues } from './masks/mask-upload.ts'
import type { SeatedMember } from './roster.ts'

export function wantedMasks(
  present: readonly SeatedMember[],
  breakouts: BreakoutPlan,
  { muteMasks }: Settings,
  search: JammerSearch | undefined,
): WantedMasks {
  const seated = present.filter(({ welcomed, record }) => welcomed && !record.audience)
  const arrange = (
    roomSlots: RoomSlots,
    people: SeatedMember[],
    value: (seated: SeatedMember) => number,
  ): MaskValues => ({
    roomSlots,
    values: new Map(people.map((seated) => [seated.seat, value(seated)])),
  })
  const inRooms = (roomSlots: RoomSlots): MaskValues =>
    arrange(roomSlots, roomSlots > 1 ? seated : [], ({ record }) => record.room)
  const { roomSlots, names, drafting, speakingToAll } = breakouts
  return {
    seats: seated.map(({ seat }) => seat),
    live: arrange(roomSlots, muteMasks ? seated : [], ({ record }) =>
      Number(!record.muted && !search?.holds(record)),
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

export function rosterEntryOf(
  seated: SeatedMember,
  breakouts: BreakoutPlan,
  more: Pick<RosterEntry, 'coHost' | 'held'>,
): RosterEntry {
  const { record, host, leads, bot, status, cleared, silenced, heardByAll, pair } = seated
  const raised = (signal: 'hand' | 'help'): boolean =>
    status[signal] !== 0 && status[signal] !== cleared[signal]
  return {
    member: record.member,
    ...more,
    host,
    leader: leads,
    bot,
    muted: status.muted,
    hostMuted: record.muted,
    audience: record.audience ?? false,
    silenced,
    hand: raised('hand'),
    help: raised('help'),
    toAll: heardByAll || (leads && breakouts.speakingToAll),
    echo: pair.counter % ECHO_MODULUS,
    room: record.roomNow,
    nextRoom: breakouts.open ? record.room : MAIN_ROOM,
  }
}

export function repeatedNotes(
  present: readonly SeatedMember[],
  roomNames: readonly string[],
  features: readonly LeaderFeature[],
): Map<string, SnapshotNote> {
  return new Map<string, SnapshotNote>([
    ...roomNames.map((name, i) => [`room ${i} ${name}`, { type: 'room', room: i + 1, name }] as const),
    // By seat, so that someone who comes back counts as news.
    ...present.map((seated) => {
      const fields = Object.assign({}, ...features.map((feature) => feature.nameFields?.(seated)))
      const note = { type: 'name', member: seated.record.member, name: seated.name, ...fields }
      return [`seat ${seated.seat} ${Object.keys(fields).join()}`, note] as const
    }),
  ])
}
