import { z } from 'zod'
import { transcript } from '../wire/encoding.ts'
import { LeaderSignature } from './attestations.ts'
import { CalendarDate, DoorMessage, Title } from './documents.ts'

/** What those in the waiting room are told. It is sealed under the invite secret, and repeated whatever it says. */
export const DoorNotice = z.object({
  content: z.object({
    date: CalendarDate,
    title: Title.optional(),
    startsAt: CalendarDate.optional(),
    message: DoorMessage.optional(),
  }),
  signed: LeaderSignature,
})
export type DoorNotice = z.infer<typeof DoorNotice>
export const DOOR_NOTICE_BYTES = 2048

export function doorTranscript(meeting: Uint8Array, content: DoorNotice['content']): Uint8Array {
  return transcript('door notice', meeting, content)
}
