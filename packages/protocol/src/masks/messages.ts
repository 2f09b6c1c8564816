// The leader uploads an update of masks in pieces, and commits it. The mixer applies it between two ticks.
import { z } from 'zod'
import { bytes, epoch, keyOf, list, message, seat, u32 } from '../wire/encoding.ts'
import { phrase } from '../wire/language.ts'
import { SERVER_LIMITS } from '../wire/limits.ts'
import { ROOM_SLOTS, UploadKind } from './masks.ts'

/** Half a row of a mask. On a slow uplink, a larger piece would hold up the leader's sound, or leave the link idle. */
export const MASK_PIECE_BYTES = 3488

export const MASK_REFUSALS = {
  size: phrase('a mask had the wrong size, or one was missing'),
  range: phrase('a mask was not a ciphertext'),
  epoch: phrase('they were made for another key'),
  version: phrase('they were out of date'),
  kind: phrase('this meeting does not use masks of that kind'),
  capacity: phrase('with rooms, this many people are more than the encryption or the server can take'),
  memory: phrase("they would pass this server's limit on memory for one meeting's masks"),
  'address-memory': phrase(
    "they would pass this server's limit on memory for the masks of one address's meetings",
  ),
  'server-memory': phrase("they would pass this server's limit on memory for all meetings' masks"),
}
export const MaskRefusal = keyOf(MASK_REFUSALS)
export type MaskRefusal = z.infer<typeof MaskRefusal>

/** Identifies an update. Versions rise separately for each kind in each epoch. */
const update = { epoch, kind: UploadKind, version: u32.min(1) }

export const MASK_MESSAGES = {
  fromLeader: [
    /** Sent again, it asks where an interrupted upload should resume. */
    message('masks-begin', {
      ...update,
      roomSlots: z.literal(ROOM_SLOTS),
      seats: list(seat, SERVER_LIMITS.people.most),
    }),
    /** `offset` counts bytes through the masks of each seat in turn. A piece lies within one mask. */
    message('mask-piece', { ...update, offset: z.int().min(0), bytes: bytes(1, MASK_PIECE_BYTES) }),
    /**
     * It applies at `tick`, or else at the next one. For `rooms` it has a shift for each seat: the mask for room r is
     * the one that was uploaded in the slot r + shift.
     */
    message('masks-commit', {
      ...update,
      tick: u32.optional(),
      shifts: bytes(0, SERVER_LIMITS.people.most).optional(),
    }),
  ],
  fromServer: [
    /** Answers `masks-begin` with the number of whole masks that the mixer holds. */
    message('masks-staged', { ...update, count: u32 }),
    /** Answers every `mask-piece`, good or bad. The leader paces its upload by these. */
    message('mask-piece-ack', {}),
    message('masks-applied', update),
    message('masks-refused', { ...update, reason: MaskRefusal }),
  ],
} as const
