// Translates the leader's state into the masks that it wants, and into the contents of a snapshot.
import {
  ECHO_MODULUS,
  MAIN_ROOM,
  type RoomSlots,
  roomSlotsFor,
  type RosterEntry,
  type Settings,
  type SnapshotNote,
} from '@sotto/protocol'
import type { BreakoutPlan } from './breakout-plan.ts'
import type { JammerSearch } from './jammer-search.ts'
import type { LeaderFeature } from './leader-feature.ts'
import type { WantedMasks } from './masks/mask-reconciler.ts'
import type { MaskValues } from './masks/mask-upload.ts'
import type { SeatedMember } from './roster.ts'

export function wantedMasks(
  present: readonly SeatedMember[],
  breakouts: BreakoutPlan,
  { muteMasks }: Settings,
  search: JammerSearch | undefined,
): WantedMasks {
  const speakers = present.filter(({ welcomed, record }) => welcomed && !record.audience)
  const bySeat = (people: SeatedMember[], valueOf: (seated: SeatedMember) => number): MaskValues['values'] =>
    new Map(people.map((seated) => [seated.seat, valueOf(seated)]))
  const inRooms = (roomSlots: RoomSlots): MaskValues => ({
    roomSlots,
    values: bySeat(roomSlots > 1 ? speakers : [], ({ record }) => record.room),
  })
  const isLive = ({ record }: SeatedMember): number => Number(!record.muted && !search?.holds(record))
  const leader = speakers.filter(({ leads }) => leads)
  const { roomSlots, names, drafting, speakingToAll } = breakouts
  return {
    seats: speakers.map(({ seat }) => seat),
    live: { roomSlots, values: bySeat(muteMasks ? speakers : [], isLive) },
    rooms: inRooms(roomSlots),
    all: { roomSlots, values: bySeat(leader, () => Number(speakingToAll)) },
    draft: drafting && names.length > 0 ? inRooms(roomSlotsFor(names.length)) : undefined,
  }
}

export function rosterEntryOf(
  seated: SeatedMember,
  breakouts: BreakoutPlan,
  more: Pick<RosterEntry, 'coHost' | 'held'>,
): RosterEntry {
  const { record, host, leads, bot, status, cleared, silenced, heardByAll, pair } = seated
  const raised = (request: 'hand' | 'help'): boolean =>
    status[request] !== 0 && status[request] !== cleared[request]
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
    // The key has the seat in it, so that the name of someone who comes back is sent again at once.
    ...present.map((seated) => {
      const fields = Object.assign({}, ...features.map((feature) => feature.nameFields?.(seated)))
      const note = { type: 'name', member: seated.record.member, name: seated.name, ...fields }
      return [`seat ${seated.seat} ${Object.keys(fields).join()}`, note] as const
    }),
  ])
}
