// What a host writes for a meeting. These are part of the stored leader state, so their formats must stay readable.
import { z } from 'zod'
import { list, u32 } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'
import { DisplayName, multilineText, RoomName, singleLineText } from '../wire/text.ts'
import { MemberId, RoomNumber } from './roster.ts'

export const PASS_BYTES = 10

export const Title = singleLineText(LIMITS.titleLength)
export const PinText = multilineText(LIMITS.pinLength)
export const DoorMessage = singleLineText(LIMITS.doorMessageLength)
/** Milliseconds since 1970, before the year 10000. */
export const CalendarDate = z.int().min(0).max(2.5e14)
/** The secret of a personal link, in hex. */
export const Pass = z
  .hex()
  .lowercase()
  .length(2 * PASS_BYTES)

export const MeetingDetails = z.object({
  title: Title.optional(),
  startsAt: CalendarDate.optional(),
  agenda: PinText.optional(),
})
export type MeetingDetails = z.infer<typeof MeetingDetails>

export const RollPerson = z.object({
  name: DisplayName,
  weight: z.int().min(1).max(LIMITS.rollWeight),
  /** The name of whoever represents them while they are absent. */
  proxy: DisplayName.optional(),
  room: RoomName.optional(),
  pass: Pass,
})
export type RollPerson = z.infer<typeof RollPerson>

/** The quorum is a weight, which is a number of people if every weight is 1. */
export const Roll = z.object({
  entries: list(RollPerson, LIMITS.rollRows),
  quorum: z.int().min(1).optional(),
})
export type Roll = z.infer<typeof Roll>

/** Without `room`, it is for everyone. */
export const Pin = z.object({ id: u32, text: PinText, room: RoomNumber.optional() })
export type Pin = z.infer<typeof Pin>

/** One that has been deleted is empty. One that is missing may only be unknown to this leader. */
export const Documents = z.object({
  details: MeetingDetails.optional(),
  roll: Roll.optional(),
  pins: list(Pin, LIMITS.pins).optional(),
  doorMessage: DoorMessage.or(z.literal('')).optional(),
})
export type Documents = z.infer<typeof Documents>

/** A version vector. The first number rises with each change by the host, and the second with each by a co-host. */
export const DocumentVersion = z.tuple([u32, u32])
export type DocumentVersion = z.infer<typeof DocumentVersion>

export const DocumentVersions = z.partialRecord(Documents.keyof(), DocumentVersion)
export type DocumentVersions = z.infer<typeof DocumentVersions>

/** What snapshots repeat for as long as it is posted, so that latecomers get it. */
export const Post = z.discriminatedUnion('type', [
  MeetingDetails.extend({ type: z.literal('details') }),
  Pin.extend({ type: z.literal('pin') }),
  z.object({ type: z.literal('knock'), id: u32, member: MemberId, room: RoomNumber }),
])
export type Post = z.infer<typeof Post>
