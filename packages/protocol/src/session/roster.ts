import { z } from 'zod'
import { viewOf } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'

export const MemberId = z.int().min(1).max(0xffff)
export const RoomNumber = z.int().min(0).max(LIMITS.rooms)
/** Stands for any room but a guest's own, while guests see only their own room. */
export const HIDDEN_ROOM = 31

export interface RosterEntry {
  /** A person's number on the roster. It stays the same through a reload, and the server never learns it. */
  member: number
  host: boolean
  coHost: boolean
  leader: boolean
  bot: boolean
  /** Muted by their own choice. */
  muted: boolean
  /** The host has ordered their mute. `silenced` says whether it is enforced yet. */
  hostMuted: boolean
  /** Their mask at the mixer stops their audio. */
  silenced: boolean
  /** Silenced for a moment, while the leader searches for someone who is jamming the mix. */
  held: boolean
  hand: boolean
  help: boolean
  /** They are, or may be at any moment, heard in every room. */
  toAll: boolean
  /** They only listen, and only to the main room. The server knows who does. */
  audience?: boolean
  /** The room in which the mixer has them. */
  room: number
  /** The room that they are on their way to. Otherwise the same as `room`. */
  nextRoom: number
  /** The counter of the last status that the leader has read from them. It proves a snapshot fresh. */
  echo: number
}

/** Lowest bit first. */
const FLAGS = [
  'host',
  'bot',
  'muted',
  'hostMuted',
  'silenced',
  'hand',
  'help',
  'toAll',
  'coHost',
  'leader',
  'held',
  'audience',
] as const

export const ROSTER_ENTRY_BYTES = 7
export const ECHO_MODULUS = 2 ** 16

/** After the member's number and the echo come 24 bits: the flags, the next room and the room. */
const ROOM_BITS = 5
const ROOM_MASK = 2 ** ROOM_BITS - 1

export function packRoster(entries: readonly RosterEntry[]): Uint8Array {
  const packed = new Uint8Array(entries.length * ROSTER_ENTRY_BYTES)
  const view = viewOf(packed)
  entries.forEach((entry, i) => {
    const at = i * ROSTER_ENTRY_BYTES
    view.setUint16(at, entry.member)
    view.setUint16(at + 2, entry.echo)
    const flags = FLAGS.reduce((bits, flag, bit) => bits | (Number(entry[flag] ?? false) << bit), 0)
    const rest = (((flags << ROOM_BITS) | entry.nextRoom) << ROOM_BITS) | entry.room
    view.setUint8(at + 4, rest >> 16)
    view.setUint16(at + 5, rest)
  })
  return packed
}

/** Every client runs this twice a second on up to thousands of entries, so it caches each set of flags. */
export function unpackRoster(packed: Uint8Array): RosterEntry[] {
  const view = viewOf(packed)
  const flagsBy = new Map<number, object>()
  return Array.from({ length: Math.floor(packed.length / ROSTER_ENTRY_BYTES) }, (_, i) => {
    const at = i * ROSTER_ENTRY_BYTES
    const rest = (view.getUint8(at + 4) << 16) | view.getUint16(at + 5)
    const bits = rest >> (2 * ROOM_BITS)
    if (!flagsBy.has(bits))
      flagsBy.set(bits, Object.fromEntries(FLAGS.map((flag, bit) => [flag, Boolean((bits >> bit) & 1)])))
    return {
      ...flagsBy.get(bits),
      member: view.getUint16(at),
      echo: view.getUint16(at + 2),
      room: rest & ROOM_MASK,
      nextRoom: (rest >> ROOM_BITS) & ROOM_MASK,
    } as RosterEntry
  })
}
