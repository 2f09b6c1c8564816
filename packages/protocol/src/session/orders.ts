// What a member asks the leader to do. Only a co-host or the host may give any but the last two.
import { z } from 'zod'
import { list, transcript, u32 } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'
import { DisplayName } from '../wire/text.ts'
import { Signature } from './identity.ts'
import { MemberId, RoomNumber } from './roster.ts'

const order = <const Verb extends string, Shape extends z.ZodRawShape>(
  verb: Verb,
  shape: Shape,
): z.ZodObject<{ verb: z.ZodLiteral<Verb> } & Shape> => z.object({ verb: z.literal(verb), ...shape })

const [member, room, ticket] = [MemberId, RoomNumber, u32]

export const Order = z.discriminatedUnion('verb', [
  order('admit', { ticket, room: room.optional() }),
  /** Everyone up to that ticket, so that nobody enters whom the co-host has not seen. */
  order('admit-all', { ticket }),
  order('deny', { ticket }),
  order('mute', { member }),
  order('unmute', { member }),
  order('mute-all', {}),
  order('unmute-all', {}),
  order('move', { member, room }),
  order('visit', { room }),
  /** Without a room, it withdraws the knock. */
  order('knock', { room: room.optional() }),
  order('dismiss-help', { member }),
  order('lower-hand', { member }),
  order('lower-all-hands', {}),
  order('call-speaker', { member }),
  order('end-turn', {}),
  order('move-speaker', { member, place: u32.min(1) }),
  order('set-speaking-time', { seconds: u32.min(1).max(LIMITS.speakingSeconds).optional() }),
  order('rename', { member, name: DisplayName }),
  order('answer-knock', { id: u32, comeIn: z.boolean() }),
])
export type Order = z.infer<typeof Order>

/** The most that a batch's orders take of a status. One order of any kind fits. */
export const ORDERS_BYTES = 256

/** It is repeated until it is answered. `shownBy` is the counter of the last snapshot that its signer had. */
export const OrderBatch = z.object({
  number: u32,
  shownBy: u32,
  orders: list(Order, 16),
  signature: Signature,
})
export type OrderBatch = z.infer<typeof OrderBatch>

/** The hash of the signer's knock ties a batch to one admission by one leader. */
export function orderTranscript(
  meeting: Uint8Array,
  knock: Uint8Array,
  { number, shownBy, orders }: Omit<OrderBatch, 'signature'>,
): Uint8Array {
  return transcript('orders', meeting, knock, number, shownBy, orders)
}
