import { type RoomSlots, roomSlotsFor } from '@sotto/protocol'
import type { LeaderParts } from './leader-parts.ts'
import type { WantedMasks } from './masks/mask-reconciler.ts'
import type { MaskValues } from './masks/mask-upload.ts'
import type { SeatedMember } from './roster.ts'

export function wantedMasks({ roster, breakouts, options, search }: LeaderParts): WantedMasks {
  const speakers = roster.present.filter(({ welcomed, record }) => welcomed && !record.audience)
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
    live: { roomSlots, values: bySeat(options.settings.muteMasks ? speakers : [], isLive) },
    rooms: inRooms(roomSlots),
    all: { roomSlots, values: bySeat(leader, () => Number(speakingToAll)) },
    draft: drafting && names.length > 0 ? inRooms(roomSlotsFor(names.length)) : undefined,
  }
}
