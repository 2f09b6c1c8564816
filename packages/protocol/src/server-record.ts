// What a server knows about one meeting. Members can ask for it, to see for themselves.
import { z } from 'zod'
import { RetrievalMethod } from './lines/index.ts'
import { UploadKind } from './masks/masks.ts'
import { Settings } from './session/settings.ts'
import { bytes, message, u32 } from './wire/encoding.ts'

/** The most seats, events and seats per event that a record lists. Its counts are never cut short. */
export const RECORD_BOUNDS = { seats: 256, events: 100, eventSeats: 64 } as const

const count = z.int().min(0)

export const RecordedEvent = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['connected', 'leads', 'admitted', 'sent-away', 'left']), tick: u32, seat: u32 }),
  z.object({ type: z.literal('epoch'), tick: u32, epoch: u32 }),
  z.object({
    type: z.enum(['upload', 'masks']),
    tick: u32,
    kind: UploadKind,
    roomSlots: u32,
    seatCount: u32,
    seats: z.array(u32),
  }),
])
export type RecordedEvent = z.infer<typeof RecordedEvent>

export const ServerRecord = z.object({
  settings: Settings,
  tick: u32,
  epoch: u32,
  roomSlots: u32,
  /** The server knows the co-hosts' keys. It learns which seat holds one only when that seat asks to lead. */
  coHosts: u32,
  /** The memory that this meeting's masks take now, and the most that they have taken. */
  maskBytes: count,
  peakMaskBytes: count,
  lines: z.object({ method: RetrievalMethod, mailboxes: u32 }).optional(),
  /** The server has everyone's address, and shows each member only their own. */
  you: z.object({ seat: u32, address: z.string().max(64) }),
  seatCount: u32,
  /** How many of the seats only listen. */
  audience: u32,
  /** In a cluster, the people on other nodes. The seats are this node's alone. */
  elsewhere: u32,
  seats: z.array(
    z.object({
      seat: u32,
      leader: z.boolean(),
      admitted: z.boolean(),
      /** Known once a seat has proved its right to lead. */
      role: z.enum(['host', 'co-host']).optional(),
      audience: z.boolean(),
      mailbox: z.boolean(),
      frames: count,
      statuses: count,
      /** A few bytes of the last frame. */
      lastBytes: bytes(0, 8),
    }),
  ),
  events: z.array(RecordedEvent),
})
export type ServerRecord = z.infer<typeof ServerRecord>

export const RECORD_MESSAGES = {
  fromMember: [message('record-request', {})],
  fromServer: [message('record', { record: ServerRecord })],
} as const
