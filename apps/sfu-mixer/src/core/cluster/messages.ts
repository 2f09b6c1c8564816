// What nodes write for each other. Each is a version byte and MessagePack. None holds anything that a node could not see.
import {
  bytes,
  Charter,
  ClientMessage,
  EndNotice,
  Era,
  type DecodeFailure,
  isLeaderMessage,
  type LeaderMessage,
  LIMITS,
  list,
  MaskRefusal,
  MAX_MAILBOXES,
  NodeUrl,
  pack,
  Presence,
  ROOM_SLOTS,
  ServerMessage,
  SERVER_LIMITS,
  SessionId,
  SigningKey,
  u32,
  unpack,
  UploadKind,
} from '@sotto/protocol'
import { z } from 'zod'

/** Nodes pass clients' messages on, so this rises with the protocol's version too. */
export const CLUSTER_VERSION = 2

/** A seat's number begins with its node's. */
export const MAX_NODES = 4095
export const SEATS_PER_NODE = 2 ** 20
export const nodeOf = (seat: number): number => Math.floor(seat / SEATS_PER_NODE)

const node = z.int().min(1).max(MAX_NODES)
const MeetingId = z.string().regex(/^[0-9a-f]{32,64}$/)
const EpochState = z.object({
  number: u32,
  owner: u32,
  versions: z.array(u32).length(3),
  roomSlots: z.literal(ROOM_SLOTS),
})
const EpochPlan = z.array(EpochState.extend({ startsAt: u32.optional() })).max(4)

/** Under `<node>` in the bucket of nodes. */
export const NodeHeartbeat = z.object({
  node,
  url: NodeUrl,
  date: z.number(),
  /** How many more people it can take. */
  room: u32,
  draining: z.boolean(),
  /** The people that it has in each meeting, and how many of them may speak. */
  meetings: z.record(MeetingId, z.tuple([u32, u32])),
})
export type NodeHeartbeat = z.infer<typeof NodeHeartbeat>

/** Under `<meeting>` in the bucket of leases. It names the leader's node, and holds all that a new node starts from. */
export const Lease = z.object({
  node,
  /** When the leader took the chair there, and when tick 0 began, by the calendar. */
  since: z.number(),
  origin: z.number(),
  chair: z.object({
    charter: Charter,
    term: u32,
    presence: Presence,
    holder: z.object({ key: SigningKey, session: SessionId, era: Era }),
    seized: z.boolean(),
  }),
  epochs: EpochPlan,
  /** Once the meeting has ended. */
  notice: EndNotice.optional(),
})
export type Lease = z.infer<typeof Lease>

const update = { epoch: u32, kind: UploadKind, version: u32 }
const some = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> => z.object({ type: z.literal(type), ...shape })

/** From the leader's node to another. */
const CoordinatorCommand = z.discriminatedUnion('type', [
  some('plan', { epochs: EpochPlan }),
  some('leader', { message: ClientMessage.refine(isLeaderMessage) as z.ZodType<LeaderMessage>, owner: u32 }),
  some('apply', {
    ...update,
    roomSlots: z.literal(ROOM_SLOTS),
    seats: list(u32, SERVER_LIMITS.people.most),
    tick: u32,
  }),
  some('withdraw', update),
  some('nothing', {}),
])
export type CoordinatorCommand = z.infer<typeof CoordinatorCommand>

/** The other way. */
const FollowerReport = z.discriminatedUnion('type', [
  some('seat', { message: ServerMessage }),
  some('charter', { charter: Charter }),
  some('ready', update),
  some('refused', { ...update, reason: MaskRefusal }),
  some('nothing', {}),
])
export type FollowerReport = z.infer<typeof FollowerReport>

const PartialSums = some('sums', {
  tick: u32,
  epoch: EpochState,
  nodes: list(node, MAX_NODES),
  bytes: bytes(0, 2 ** 20),
})
export type PartialSums = z.infer<typeof PartialSums>

/** NATS may lose a message. So those of one `link` are counted, and a gap ends it. */
const NodeMessage = z.discriminatedUnion('type', [
  PartialSums,
  some('parcel', { endedAt: z.int().min(0), seats: list(u32, MAX_MAILBOXES), packets: bytes(0, 2 ** 20) }),
  some('dials', { dials: bytes(0, 2 ** 20) }),
  some('ballot', { voter: u32, body: bytes(0, LIMITS.messageBytes) }),
  some('attach', { link: u32 }),
  some('detach', { link: u32 }),
  some('order', { link: u32, count: u32, order: CoordinatorCommand }),
  some('report', { link: u32, count: u32, report: FollowerReport }),
])
export type NodeMessage = z.infer<typeof NodeMessage>

export const Envelope = z.object({ from: node, meeting: MeetingId, body: NodeMessage })
export type Envelope = z.infer<typeof Envelope>

export function encode(value: NodeHeartbeat | Lease | Envelope): Uint8Array {
  const packed = pack(value)
  const encoded = new Uint8Array(1 + packed.length)
  encoded[0] = CLUSTER_VERSION
  encoded.set(packed, 1)
  return encoded
}

export function decode<T extends object>(schema: z.ZodType<T>, encoded: Uint8Array): T | DecodeFailure {
  if (encoded.length < 2) return 'size'
  if (encoded[0] !== CLUSTER_VERSION) return 'version'
  return unpack(schema, encoded.subarray(1)) ?? 'malformed'
}
