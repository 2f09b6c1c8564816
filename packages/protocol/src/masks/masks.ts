import { z } from 'zod'

/** `live` is the mute, `rooms` is one `in` mask for each room slot, and `all` lets the leader speak to every room. */
export const MaskKind = z.enum(['live', 'rooms', 'all'])
export type MaskKind = z.infer<typeof MaskKind>

/** A classic suite's relinearisation `keys` go up as masks do: once in each epoch, as the one mask of `WHOLE_EPOCH`. */
export const UploadKind = z.enum([...MaskKind.options, 'keys'])
export type UploadKind = z.infer<typeof UploadKind>

/** No connection has this seat. */
export const RELIN_KEYS_SEAT = 0

/** The main room's number, and its slot. Breakout rooms count from 1. */
export const MAIN_ROOM = 0

/** One slot for the main room, and 0, 2, 4, 8 or 16 for breakouts, so that the server sees only a bound. */
export const ROOM_SLOTS = [1, 3, 5, 9, 17] as const
export type RoomSlots = (typeof ROOM_SLOTS)[number]

export function roomSlotsFor(breakoutRooms: number): RoomSlots {
  return ROOM_SLOTS.find((slots) => slots > breakoutRooms)!
}

export function masksPerSeat(kind: UploadKind, roomSlots: number): number {
  if (kind !== 'rooms') return 1
  return roomSlots === 1 ? 0 : roomSlots
}
