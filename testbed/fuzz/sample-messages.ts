// A valid message of every type. A new type in the protocol fails to compile until it has one here.
import {
  type ClientMessage,
  DEFAULT_SETTINGS,
  DOOR_NOTICE_BYTES,
  type DtlsFingerprint,
  FILE_PIECE_BYTES,
  KNOCK_BYTES,
  type MediaAnswer,
  type ServerMessage,
  type ServerRecord,
  snapshotBytes,
  STATUS_BYTES,
  WELCOME_BYTES,
} from '@sotto/protocol'
import {
  CHARTER as charter,
  DATE,
  END_NOTICE as notice,
  filled,
  HOST,
  LEADER_SIGNATURE as signed,
  MEETING as meeting,
  type MessageBodies,
  TICKET as ticket,
} from './samples.ts'
import { LINE_MESSAGES } from './targets/lines/sample-messages.ts'
import { POLL_MESSAGES } from './targets/polls/sample-messages.ts'

function oneOfEach<Message extends { type: string }>(bodies: MessageBodies<Message>): Message[] {
  return Object.entries<object>(bodies).map(([type, body]) => ({ type, ...body }) as Message)
}

export const FINGERPRINT: DtlsFingerprint = { algorithm: 'sha-256', value: Array(32).fill('AB').join(':') }

export const MEDIA_ANSWER: MediaAnswer = {
  iceUser: 'user',
  icePassword: 'word',
  fingerprint: FINGERPRINT,
  candidates: [
    { protocol: 'udp', address: '192.0.2.1', port: 4000 },
    { protocol: 'tcp', address: '2001:db8::1', port: 4000 },
  ],
}

export const WELCOME_BODY = {
  leaderKey: HOST.publicKey,
  encapsulation: filled(1120),
  body: filled(WELCOME_BYTES),
  signature: filled(64),
}

const seat = 2
const knockRequest = { nonce: filled(16) }
const knock = { body: filled(KNOCK_BYTES) }
const handoverRequest = { hpkeKey: filled(1216), signed }
const handover = { encapsulation: filled(1120), body: filled(200) }
const status = { body: filled(STATUS_BYTES) }
const keys = { epoch: 1, body: filled(640) }
const snapshot = { epoch: 1, body: filled(snapshotBytes(2)) }
const doorNotice = { body: filled(DOOR_NOTICE_BYTES) }
const filePiece = { id: filled(32), index: 0, piece: filled(FILE_PIECE_BYTES) }
const update = { epoch: 1, kind: 'live', version: 1 } as const

const record: ServerRecord = {
  settings: DEFAULT_SETTINGS,
  tick: 9,
  epoch: 1,
  roomSlots: 1,
  coHosts: 1,
  maskBytes: 0,
  peakMaskBytes: 0,
  you: { seat, address: '192.0.2.1' },
  seatCount: 1,
  audience: 0,
  elsewhere: 0,
  seats: [
    {
      seat,
      leader: false,
      role: 'co-host',
      audience: false,
      mailbox: false,
      admitted: true,
      frames: 4,
      statuses: 1,
      lastBytes: filled(8),
    },
  ],
  events: [
    { type: 'admitted', tick: 1, seat },
    { type: 'epoch', tick: 2, epoch: 1 },
    { type: 'masks', tick: 3, kind: 'live', roomSlots: 1, seatCount: 1, seats: [seat] },
  ],
}

export const CLIENT_MESSAGES = oneOfEach<ClientMessage>({
  'presence-request': { meeting },
  join: { meeting, evenIfEnded: true, charter, ticket, seatToken: filled(16) },
  lead: {
    charter,
    key: HOST.publicKey,
    session: filled(16),
    signature: filled(64),
    reason: 'seize',
    term: 1,
    era: DATE,
    permit: filled(32),
  },
  knock,
  handover,
  'media-offer': { lane: 0, fingerprint: FINGERPRINT },
  'extra-lanes-close': {},
  'media-socket-request': {},
  probe: { settings: DEFAULT_SETTINGS },
  status,
  'record-request': {},
  charter: { charter },
  'knock-request': { seat, ...knockRequest },
  'handover-request': { seat, ...handoverRequest },
  welcome: { seat, ...WELCOME_BODY },
  'audience-set': { seat: 2, on: true },
  dismiss: { seat, reason: 'removed', signed },
  'epoch-open': { epoch: 1 },
  'epoch-seat': { seat, epoch: 1 },
  'epoch-keys': { seat, generation: 1, ...keys },
  'epoch-start': { epoch: 1, generation: 1, tick: 5 },
  snapshot,
  'masks-begin': { ...update, roomSlots: 3, seats: [1, 2, 3] },
  'mask-piece': { ...update, offset: 0, bytes: filled(200) },
  'masks-commit': { ...update, tick: 5, shifts: filled(1) },
  ...LINE_MESSAGES.client,
  ...POLL_MESSAGES.client,
  'file-put': { ...filePiece, pieces: 4 },
  'file-get': { id: filePiece.id, index: 0 },
  'door-notice': { seats: [seat], ...doorNotice },
  'lead-offer': { key: HOST.publicKey },
  'era-set': { era: DATE },
  end: { notice },
})

export const SERVER_MESSAGES = oneOfEach<ServerMessage>({
  hello: { challenge: filled(16), limits: { nameLength: 64, chatLength: 1000 } },
  presence: { presence: 'hosted', term: 1, notice },
  relay: { relay: { urls: ['turn:turn.example.org:3478?transport=udp'], username: '1:a', credential: 'b' } },
  nodes: { urls: ['https://two.example.org/meet/'], cutOff: false },
  draining: { seconds: 5 },
  seated: { seat, token: filled(16), restored: true },
  'knock-request': knockRequest,
  'handover-request': handoverRequest,
  welcome: WELCOME_BODY,
  'epoch-keys': keys,
  'media-answer': { lane: 0, ...MEDIA_ANSWER },
  'media-socket': { token: '0f'.repeat(16), url: 'https://one.meet.example.org/' },
  'media-route': { protocol: 'tcp' },
  'media-lost': {},
  heartbeat: {},
  snapshot,
  record: { record },
  closed: { reason: 'limit', limit: { name: 'people', value: 10 }, signed, notice },
  'not-leading': {},
  charter: { charter },
  leading: { resumed: false, term: 1, lastEra: 0, lastEpoch: 0, seats: [{ seat, admitted: true }] },
  'member-arrived': { seat },
  'member-left': { seat },
  'member-knock': { seat, ...knock },
  'member-handover': { seat, ...handover },
  'member-status': { seat, ...status },
  'snapshot-request': { tick: 9, epoch: 1 },
  'masks-staged': { ...update, count: 1 },
  'mask-piece-ack': {},
  ...LINE_MESSAGES.server,
  ...POLL_MESSAGES.server,
  'door-notice': doorNotice,
  'file-stored': { id: filePiece.id, next: 1 },
  files: { files: [{ id: filePiece.id, pieces: 4 }] },
  'file-piece': filePiece,
  'masks-applied': update,
  'masks-refused': { ...update, reason: 'range' },
})
