// What cluster nodes send each other: a version byte, then MessagePack. It holds only what a single server sees.
import { concatBytes } from '@noble/curves/utils.js'
import {
  bytes,
  Charter,
  ClientMessage,
  type DecodeFailure,
  EndNotice,
  Era,
  isLeaderMessage,
  type LeaderMessage,
  list,
  MaskRefusal,
  message,
  NodeUrl,
  pack,
  Presence,
  ROOM_SLOTS,
  SERVER_LIMITS,
  ServerMessage,
  SessionId,
  SigningKey,
  u32,
  unpack,
  UploadKind,
} from '@sotto/protocol'
import { z } from 'zod'
import { MAX_NODES } from '../common/seat-numbers.ts'

/** Nodes forward clients' messages, so raise this whenever the protocol's version is raised. */
export const CLUSTER_VERSION = 2

const node = z.int().min(1).max(MAX_NODES)
const MeetingId = z.string().regex(/^[0-9a-f]{32,64}$/)
const EpochState = z.object({
  number: u32,
  sessionTag: u32,
  generation: u32,
  versions: z.array(u32).length(3),
  roomSlots: z.literal(ROOM_SLOTS),
})
const EpochPlan = z.array(EpochState.extend({ startsAt: u32.optional() })).max(4)

/** Stored under the node's number in the bucket of nodes. */
export const NodeBeacon = z.object({
  node,
  url: NodeUrl,
  date: z.number(),
  /** How many more people the node has room for. */
  room: u32,
  draining: z.boolean(),
  /** For each meeting, how many people the node has admitted, and how many of them are speakers. */
  meetings: z.record(MeetingId, z.tuple([u32, u32])),
})
export type NodeBeacon = z.infer<typeof NodeBeacon>

/** Stored under the meeting's ID. It names the leader's node, and holds all that a new node starts from. */
export const Lease = z.object({
  node,
  /** Wall-clock dates: when the leader took over on that node, and when tick 0 began. */
  since: z.number(),
  origin: z.number(),
  leader: z.object({
    charter: Charter,
    term: u32,
    presence: Presence,
    holder: z.object({ key: SigningKey, session: SessionId, era: Era }),
    seized: z.boolean(),
  }),
  epochs: EpochPlan,
  notice: EndNotice.optional(),
})
export type Lease = z.infer<typeof Lease>

const update = { epoch: u32, kind: UploadKind, version: u32 }

const CoordinatorCommand = z.discriminatedUnion('type', [
  message('plan', { epochs: EpochPlan }),
  message('leader', {
    message: ClientMessage.refine(isLeaderMessage) as z.ZodType<LeaderMessage>,
    sessionTag: u32,
  }),
  message('apply', {
    ...update,
    roomSlots: z.literal(ROOM_SLOTS),
    seats: list(u32, SERVER_LIMITS.people.most),
    tick: u32,
  }),
  message('withdraw', update),
  /** Every node needs an epoch's evaluation keys, even one that attaches after they were uploaded. */
  message('keys', { epoch: u32, bytes: bytes(1, 2 ** 19) }),
  message('keepalive', {}),
])
export type CoordinatorCommand = z.infer<typeof CoordinatorCommand>

const FollowerReport = z.discriminatedUnion('type', [
  message('seat', { message: ServerMessage }),
  message('charter', { charter: Charter }),
  message('ready', update),
  message('refused', { ...update, reason: MaskRefusal }),
  message('keepalive', {}),
])
export type FollowerReport = z.infer<typeof FollowerReport>

const PartialSums = message('sums', {
  tick: u32,
  epoch: EpochState,
  nodes: list(node, MAX_NODES),
  bytes: bytes(0, 2 ** 20),
})
export type PartialSums = z.infer<typeof PartialSums>

/**
 * NATS may lose messages. A follower therefore attaches a `stream` to the coordinator, in which commands and
 * reports are numbered. Either side detaches it on a gap, and the follower then attaches a new one.
 */
const NodeMessage = z.discriminatedUnion('type', [
  PartialSums,
  /** The feature validates its own message. */
  message('feature', { feature: z.string(), message: z.unknown() }),
  message('attach', { stream: u32 }),
  message('detach', { stream: u32 }),
  message('command', { stream: u32, sequence: u32, command: CoordinatorCommand }),
  message('report', { stream: u32, sequence: u32, report: FollowerReport }),
])
export type NodeMessage = z.infer<typeof NodeMessage>

export const Envelope = z.object({ from: node, meeting: MeetingId, body: NodeMessage })
export type Envelope = z.infer<typeof Envelope>

export function encode(value: NodeBeacon | Lease | Envelope): Uint8Array {
  return concatBytes(Uint8Array.of(CLUSTER_VERSION), pack(value))
}

export function decode<T extends object>(schema: z.ZodType<T>, encoded: Uint8Array): T | DecodeFailure {
  if (encoded.length < 2) return 'size'
  if (encoded[0] !== CLUSTER_VERSION) return 'version'
  return unpack(schema, encoded.subarray(1)) ?? 'malformed'
}
