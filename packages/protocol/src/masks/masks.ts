// A mask is an encrypted bit. The mixer multiplies audio by it, to mute or route a voice blindly.
import { z } from 'zod'

/** `live` is 1 unless muted. `rooms` is a mask for each room slot. `all` lets a voice reach every room. */
export const MaskKind = z.enum(['live', 'rooms', 'all'])
export type MaskKind = z.infer<typeof MaskKind>

/** An epoch's evaluation `keys` are uploaded like a mask, for `KEYS_SEAT`. */
export const UploadKind = z.enum([...MaskKind.options, 'keys'])
export type UploadKind = z.infer<typeof UploadKind>

/** No connection has this seat. */
export const KEYS_SEAT = 0

/** The main room's number, and its slot. Breakout rooms count from 1. */
export const MAIN_ROOM = 0

/** One slot for the main room and 0, 2, 4, 8 or 16 for breakouts. Rounding up hides the number of rooms. */
export const ROOM_SLOTS = [1, 3, 5, 9, 17] as const
export type RoomSlots = (typeof ROOM_SLOTS)[number]

export function roomSlotsFor(breakoutRooms: number): RoomSlots {
  return ROOM_SLOTS.find((slots) => slots > breakoutRooms)!
}

export function masksPerSeat(kind: UploadKind, roomSlots: number): number {
  if (kind !== 'rooms') return 1
  return roomSlots === 1 ? 0 : roomSlots
}
