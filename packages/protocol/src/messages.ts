// What travels on the WebSocket. The server can read all of this, except the sealed `body` fields.
import { z } from 'zod'
import { EndNotice, Era, LeaderSignature, Ticket } from './session/attestations.ts'
import { Charter } from './session/charter.ts'
import { bytes, type DecodeFailure, list, pack, PROTOCOL_VERSION, u32, unpack } from './wire/encoding.ts'
import { MEETING_ID_BYTES, Permit, SessionId, Signature, SigningKey } from './session/identity.ts'
import { LIMITS, ExceededLimit, SERVER_LIMITS, AnnouncedLimits } from './wire/limits.ts'
import {
  DIAL_BYTES,
  DIALS_PER_MESSAGE,
  LineRefusal,
  MAX_MAILBOXES,
  QueryPart,
  RetrievalMethod,
} from './lines/index.ts'
import { MASK_PIECE_BYTES, MaskRefusal, ROOM_SLOTS, UploadKind } from './masks/masks.ts'
import { BallotRefusal, POLL_LIMITS } from './polls/index.ts'
import { CloseReason, DismissReason } from './session/close-reasons.ts'
import { Relay } from './wire/relay.ts'
import { KNOCK_BYTES, snapshotBytes, STATUS_BYTES, WELCOME_BYTES } from './session/sealed.ts'
import { ServerRecord } from './server-record.ts'
import { Settings } from './session/settings.ts'

/** The WebSocket's address, relative to the mixer's. */
export const SIGNALLING_PATH = 'ws'

/** The time between two statuses, and between two snapshots. */
export const HEARTBEAT_MS = 500

function message<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape })
}

/** The server's number for one connection to a meeting. */
const seat = u32
const epoch = u32.min(1)
const meeting = bytes(MEETING_ID_BYTES)
const lane = z
  .int()
  .min(0)
  .max(LIMITS.lanes - 1)

// These go into SDP, so they must not hold a line break.
const sdpWord = z.string().regex(/^[\w+/.:-]{1,256}$/)
const DtlsFingerprint = z.object({
  algorithm: z.enum(['sha-256', 'sha-384', 'sha-512']),
  value: z.string().regex(/^[0-9a-f]{2}(:[0-9a-f]{2}){31,63}$/i),
})
export type DtlsFingerprint = z.infer<typeof DtlsFingerprint>

export const MAX_NODE_URLS = 8
/** Where one node of a cluster is reached, with a slash at the end. It goes into a content security policy. */
export const NodeUrl = z
  .string()
  .max(256)
  .regex(/^https?:\/\/([a-z\d.-]+|\[[a-f\d:]+\])(:\d{1,5})?\/([\w.~-]+\/)*$/)
  .refine((url) => URL.canParse(url))

export const IceProtocol = z.enum(['udp', 'tcp'])
export type IceProtocol = z.infer<typeof IceProtocol>

export const MediaAnswer = z.object({
  iceUser: sdpWord,
  icePassword: sdpWord,
  fingerprint: DtlsFingerprint,
  candidates: z
    .array(z.object({ protocol: IceProtocol, address: sdpWord, port: z.int().min(1).max(0xffff) }))
    .max(16),
})
export type MediaAnswer = z.infer<typeof MediaAnswer>

// The bodies that the server passes on, adding or removing only the seat.
const greet = { nonce: bytes(16) }
const knock = { body: bytes(KNOCK_BYTES) }
const welcome = {
  leaderKey: SigningKey,
  encapsulation: bytes(1120),
  body: bytes(WELCOME_BYTES),
  signature: Signature,
}
const askHandover = { hpkeKey: bytes(1216), signed: LeaderSignature }
const handover = { encapsulation: bytes(1120), body: bytes(1, LIMITS.messageBytes) }
const keys = { epoch, body: bytes(1, 8192) }
const status = { body: bytes(STATUS_BYTES) }
const snapshot = { epoch, body: bytes(snapshotBytes(0), LIMITS.messageBytes) }

const sealed = { body: bytes(1, LIMITS.messageBytes) }
const ballot = { voter: u32, body: bytes(0, LIMITS.messageBytes) }

/** Names one update of masks. Versions rise, for each kind in each epoch. */
const update = { epoch, kind: UploadKind, version: u32.min(1) }

/** Names one piece of a private line's query for that round, or of its rotation keys. */
const piece = { round: u32, part: QueryPart, index: u32 }

/**
 * On what ground someone asks to lead. `resume`: they led in that term, and nobody has since. `vacancy`: nobody
 * leads. `seize`: they are the host.
 */
export const ClaimReason = z.enum(['resume', 'vacancy', 'seize'])
export type ClaimReason = z.infer<typeof ClaimReason>

/** A person's own choice, never a reconnection's: wait for a meeting that has ended, or as its host open it again. */
const evenIfEnded = z.boolean().optional()

/** Random, from the server. Whoever shows it gets that seat back, if nobody has led since they lost it. */
const seatToken = bytes(16)

const EntryMessages = [
  message('presence-request', { meeting }),
  /** A check of the link. The server then answers each frame with one of a downlink's size. */
  message('probe', { settings: Settings }),
  message('join', {
    meeting,
    evenIfEnded,
    charter: Charter.optional(),
    ticket: Ticket.optional(),
    seatToken: seatToken.optional(),
  }),
  /** It may also come from someone who has a seat. Whoever is refused is an ordinary member. */
  message('lead', {
    charter: Charter,
    key: SigningKey,
    session: SessionId,
    signature: Signature,
    reason: ClaimReason,
    term: u32,
    /** Decides between two devices that hold one key. */
    era: Era,
    evenIfEnded,
    permit: Permit.optional(),
  }),
] as const

const MemberMessages = [
  message('knock', knock),
  message('handover', handover),
  /** Lane 0 replaces all that were open. */
  message('media-offer', { lane, fingerprint: DtlsFingerprint }),
  message('extra-lanes-close', {}),
  message('status', status),
  message('record-request', {}),
  message('charter', { charter: Charter }),
  /** Asks for a mailbox for as long as lines are on, or gives it up. */
  message('line-subscribe', { on: z.boolean() }),
  message('line-dial', { body: bytes(DIAL_BYTES) }),
  message('line-query', { ...piece, body: bytes(1, LIMITS.frameBytes) }),
  /** To the leader, about a poll. */
  message('poll-reply', sealed),
  message('ballot', ballot),
  message('ballot-request', { voters: list(u32, POLL_LIMITS.fetch) }),
] as const

const LeaderMessages = [
  message('knock-request', { seat, ...greet }),
  message('handover-request', { seat, ...askHandover }),
  message('welcome', { seat, ...welcome, audience: z.boolean().optional() }),
  /** A seat in the audience is not mixed, needs no masks, and hears the main room. */
  message('audience-set', { seat, on: z.boolean() }),
  message('dismiss', { seat, reason: DismissReason, signed: LeaderSignature }),
  /** Takes the place of the claim's, when the leader has learned of a later one. */
  message('era-set', { era: Era }),
  message('epoch-open', { epoch }),
  message('epoch-keys', { seat, ...keys }),
  message('epoch-start', { epoch, tick: u32 }),
  message('snapshot', snapshot),
  /** Sent again, it asks how much of the update has arrived. */
  message('masks-begin', {
    ...update,
    roomSlots: z.literal(ROOM_SLOTS),
    seats: list(seat, SERVER_LIMITS.people.most),
  }),
  /** `offset` counts bytes, through the masks of each seat in turn. A piece lies within one mask. */
  message('mask-piece', { ...update, offset: z.int().min(0), bytes: bytes(1, MASK_PIECE_BYTES) }),
  message('masks-commit', update),
  /** A `method` is used in place of the cheapest, for as long as it can serve that many mailboxes. */
  message('lines-set', { on: z.boolean(), method: RetrievalMethod.optional() }),
  /** A poll's key. It also lets that seat reply with so many bytes, and fetch so many ballots. */
  message('poll-key', { seat, ...sealed, replyBytes: u32, ballots: u32 }),
  /** A poll's letter, to those seats or to everyone. */
  message('poll-broadcast', { seats: list(seat, POLL_LIMITS.trustees.most).optional(), ...sealed }),
  /** The box takes from each of these voters only the ballot that has that hash. */
  message('ballot-box-open', {
    poll: bytes(32),
    slots: z.int().min(1).max(POLL_LIMITS.slots),
    digests: list(z.tuple([u32, bytes(32)]), POLL_LIMITS.voters.most),
  }),
  message('ballot-box-close', {}),
  message('ballot-box-drop', {}),
  message('end', { notice: EndNotice }),
] as const

export const ClientMessage = z.discriminatedUnion('type', [
  ...EntryMessages,
  ...MemberMessages,
  ...LeaderMessages,
])
export type ClientMessage = z.infer<typeof ClientMessage>
/** What a client may send before it has a seat. */
export type EntryMessage = z.infer<(typeof EntryMessages)[number]>
/** What only the meeting's leader may send. */
export type LeaderMessage = z.infer<(typeof LeaderMessages)[number]>

const LEADER_TYPES = new Set<string>(LeaderMessages.map(({ shape }) => shape.type.value))

export function isLeaderMessage(message: ClientMessage): message is LeaderMessage {
  return LEADER_TYPES.has(message.type)
}

export const Presence = z.enum(['hosted', 'co-hosted', 'host-away', 'ended', 'no-meeting'])
export type Presence = z.infer<typeof Presence>

export const ServerMessage = z.discriminatedUnion('type', [
  message('hello', { challenge: bytes(16), limits: AnnouncedLimits, relay: Relay.optional() }),
  message('relay', { relay: Relay }),
  /** Other nodes of the cluster, in the order to try them, and whether this one has lost touch with the rest. */
  message('nodes', { urls: z.array(NodeUrl).max(MAX_NODE_URLS), cutOff: z.boolean() }),
  /** The server will stop in at most so long. */
  message('draining', { seconds: u32 }),
  /** `term` counts the changes of leader. */
  message('presence', {
    presence: Presence,
    term: u32,
    settings: Settings.optional(),
    /** With `ended`. */
    notice: EndNotice.optional(),
  }),
  /** `restored` means that this is the seat which the client had, still mixed under the same key. The last snapshot follows. */
  message('seated', { seat, token: seatToken, restored: z.boolean().optional() }),
  message('knock-request', greet),
  message('handover-request', askHandover),
  message('welcome', welcome),
  message('epoch-keys', keys),
  message('media-answer', { lane, ...MediaAnswer.shape }),
  /** How lane 0 reaches the server. */
  message('media-route', { protocol: IceProtocol }),
  /** The data channel is gone. The seat stays, and may ask for another. */
  message('media-lost', {}),
  /** Asks a member for a status, and shows anyone that the socket is alive. The server keeps the beat, because a hidden tab's timers cannot. In a large meeting some beats are `quiet`, and ask for nothing. */
  message('heartbeat', { quiet: z.boolean().optional() }),
  message('snapshot', snapshot),
  message('record', { record: ServerRecord }),
  message('closed', {
    reason: CloseReason,
    limit: ExceededLimit.optional(),
    /** It is the server that is full, and not the meeting. */
    busy: z.boolean().optional(),
    /** The leader's word for a dismissal, and for the end. */
    signed: LeaderSignature.optional(),
    notice: EndNotice.optional(),
  }),
  /** Refuses a claim to lead, or ends a lead. */
  message('not-leading', {}),
  /** The newest that the server has seen. */
  message('charter', { charter: Charter }),
  message('poll-key', sealed),
  message('poll-broadcast', sealed),
  /** One that a trustee has asked for. It is empty if the box has none from that voter. */
  message('ballot', ballot),
  message('ballot-refused', { reason: BallotRefusal }),

  // To those who have a mailbox.
  /** Describes the next round as this one begins, and asks for a hello. */
  message('line-round', { round: u32, method: RetrievalMethod, seats: bytes(4, 4 * MAX_MAILBOXES) }),
  /** Hellos, end to end. */
  message('line-dials', { dials: bytes(DIAL_BYTES, DIALS_PER_MESSAGE * DIAL_BYTES) }),
  message('line-query-request', piece),
  message('line-refused', { reason: LineRefusal }),

  // To the leader only.
  message('leading', {
    /** Whether this session was the last to lead, so that what it told the server still holds. */
    resumed: z.boolean(),
    term: u32,
    /** That of whoever led here last, or 0. It can only make the leader warn of lost state. */
    lastEra: Era,
    lastEpoch: u32,
    seats: z.array(z.object({ seat, admitted: z.boolean() })),
  }),
  message('member-arrived', { seat }),
  message('member-left', { seat }),
  message('member-knock', { seat, ...knock }),
  message('member-handover', { seat, ...handover }),
  message('member-status', { seat, ...status }),
  /** Asks for a snapshot, half a beat after the statuses. `epoch` is the one in force. */
  message('snapshot-request', { tick: u32, epoch: u32 }),
  /** Answers `begin-masks` with the number of whole masks that the mixer holds. */
  message('masks-staged', { ...update, count: u32 }),
  /** Answers every `mask-piece`, good or bad. The leader paces itself by these. */
  message('mask-piece-ack', {}),
  message('member-poll-reply', { seat, ...sealed }),
  /** Once every ballot is in, or the box has been closed. */
  message('ballot-box-total', {
    voters: list(u32, POLL_LIMITS.voters.most),
    sum: bytes(1, LIMITS.messageBytes),
  }),
  /** The server has no memory to spare for the ballots. */
  message('ballot-box-refused', {}),
  message('masks-applied', update),
  message('masks-refused', { ...update, reason: MaskRefusal }),
])
export type ServerMessage = z.infer<typeof ServerMessage>

/** The message of one type, out of a union of messages. */
export type OfType<Union extends { type: string }, Type extends Union['type']> = Extract<
  Union,
  { type: Type }
>

export function encodeMessage(message: ClientMessage | ServerMessage): Uint8Array<ArrayBuffer> {
  const packed = pack(message)
  const encoded = new Uint8Array(1 + packed.length)
  encoded[0] = PROTOCOL_VERSION
  encoded.set(packed, 1)
  return encoded
}

export function decodeMessage<T extends object>(
  schema: z.ZodType<T>,
  encoded: Uint8Array,
): T | DecodeFailure {
  if (encoded.length < 2 || encoded.length > LIMITS.messageBytes) return 'size'
  if (encoded[0] !== PROTOCOL_VERSION) return 'version'
  return unpack(schema, encoded.subarray(1)) ?? 'malformed'
}
