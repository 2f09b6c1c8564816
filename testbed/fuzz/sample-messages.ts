// A valid message of every type. The compiler asks for another when the protocol gains one.
import {
  type ClientMessage,
  DEFAULT_SETTINGS,
  type DtlsFingerprint,
  DIAL_BYTES,
  KNOCK_BYTES,
  type MediaAnswer,
  type OfType,
  packSeats,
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
  TICKET as ticket,
} from './samples.ts'

function oneOfEach<Message extends { type: string }>(bodies: {
  [Type in Message['type']]: Omit<OfType<Message, Type>, 'type'>
}): Message[] {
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
const greet = { nonce: filled(16) }
const knock = { body: filled(KNOCK_BYTES) }
const askHandover = { hpkeKey: filled(1216), signed }
const handover = { encapsulation: filled(1120), body: filled(200) }
const status = { body: filled(STATUS_BYTES) }
const keys = { epoch: 1, body: filled(640) }
const snapshot = { epoch: 1, body: filled(snapshotBytes(2)) }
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

const piece = { round: 1, part: 'query', index: 0 } as const
const sealed = { body: filled(96) }

export const CLIENT_MESSAGES = oneOfEach<ClientMessage>({
  peek: { meeting },
  join: { meeting, evenIfEnded: true, charter, ticket, seatToken: filled(16) },
  lead: {
    charter,
    key: HOST.publicKey,
    session: filled(16),
    signature: filled(64),
    ground: 'seize',
    term: 1,
    era: DATE,
    permit: filled(32),
  },
  knock,
  handover,
  media: { lane: 0, fingerprint: FINGERPRINT },
  'one-lane': {},
  probe: { settings: DEFAULT_SETTINGS },
  status,
  'show-record': {},
  charter: { charter },
  greet: { seat, ...greet },
  'ask-handover': { seat, ...askHandover },
  welcome: { seat, ...WELCOME_BODY },
  audience: { seat: 2, on: true },
  dismiss: { seat, reason: 'removed', signed },
  'open-epoch': { epoch: 1 },
  keys: { seat, ...keys },
  'start-epoch': { epoch: 1, tick: 5 },
  snapshot,
  'begin-masks': { ...update, roomSlots: 3, seats: [1, 2, 3] },
  'mask-piece': { ...update, offset: 0, bytes: filled(200) },
  'commit-masks': update,
  mailbox: { on: true },
  dial: { body: filled(DIAL_BYTES) },
  query: { ...piece, body: filled(200) },
  lines: { on: true, method: 'packed' },
  reply: sealed,
  ballot: { voter: 0, ...sealed },
  'fetch-ballots': { voters: [0, 1] },
  'poll-key': { seat, ...sealed, replyBytes: 1000, ballots: 3 },
  post: { seats: [seat], ...sealed },
  'open-box': { poll: filled(32), slots: 20, digests: [[0, filled(32)]] },
  era: { era: DATE },
  'close-box': {},
  'drop-box': {},
  end: { notice },
})

export const SERVER_MESSAGES = oneOfEach<ServerMessage>({
  hello: { challenge: filled(16), limits: { nameLength: 64, chatLength: 1000 } },
  presence: { presence: 'hosted', term: 1, notice },
  relay: { relay: { urls: ['turn:turn.example.org:3478?transport=udp'], username: '1:a', credential: 'b' } },
  nodes: { urls: ['https://two.example.org/meet/'], cutOff: false },
  draining: { seconds: 5 },
  seated: { seat, token: filled(16), restored: true },
  greet,
  'ask-handover': askHandover,
  welcome: WELCOME_BODY,
  keys,
  media: { lane: 0, ...MEDIA_ANSWER },
  route: { protocol: 'tcp' },
  'media-lost': {},
  beat: {},
  snapshot,
  record: { record },
  closed: { reason: 'limit', limit: { name: 'people', value: 10 }, signed, notice },
  'not-leading': {},
  charter: { charter },
  leading: { resumed: false, term: 1, lastEra: 0, lastEpoch: 0, seats: [{ seat, admitted: true }] },
  arrived: { seat },
  left: { seat },
  knocked: { seat, ...knock },
  'handed-over': { seat, ...handover },
  reported: { seat, ...status },
  cue: { tick: 9, epoch: 1 },
  'masks-staged': { ...update, count: 1 },
  'piece-taken': {},
  round: { round: 1, method: 'packed', seats: packSeats([1, seat]) },
  dials: { hellos: filled(2 * DIAL_BYTES) },
  'ask-query': piece,
  'line-refused': { reason: 'turn' },
  'poll-key': sealed,
  post: sealed,
  ballot: { voter: 0, ...sealed },
  'ballot-refused': { reason: 'late' },
  replied: { seat, ...sealed },
  'box-total': { voters: [0, 1, 2], sum: filled(200) },
  'box-refused': {},
  'masks-applied': update,
  'masks-refused': { ...update, reason: 'range' },
})
