// Valid examples of the bodies that clients seal, for mutations to start from.
import {
  type ChatBody,
  DEFAULT_SETTINGS,
  endorsementTranscript,
  ENTRY_RULES_BYTES,
  type EntryRules,
  type Handover,
  type KeyDelivery,
  type Knock,
  LEADER_STATE_PAGE_BYTES,
  type LeaderStatePage,
  meetingIdOf,
  NAME_HASH_BYTES,
  type OfType,
  packRoster,
  type RosterEntry,
  signCharter,
  Signer,
  type Snapshot,
  type SnapshotNote,
  type Status,
  toParts,
  type Welcome,
} from '@sotto/protocol'

export type MessageBodies<Message extends { type: string }> = {
  [Type in Message['type']]: Omit<OfType<Message, Type>, 'type'>
}

export const filled = (length: number, byte = 7): Uint8Array => new Uint8Array(length).fill(byte)

export const DATE = Date.UTC(2030, 0)
export const HOST = new Signer(filled(32, 1))
export const CO_HOST = new Signer(filled(32, 2))
export const MEETING = meetingIdOf(HOST.publicKey)

export const CHARTER = signCharter(HOST, {
  settings: DEFAULT_SETTINGS,
  version: 1,
  coHosts: [{ key: CO_HOST.publicKey, expires: 2 * DATE }],
})

const endorsed = HOST.sign(endorsementTranscript(MEETING, HOST.publicKey))
export const ENDORSEMENT = { key: HOST.publicKey, byHost: endorsed, byMeeting: endorsed }

const signed = { leaderKey: HOST.publicKey, signature: filled(64) }
const session = filled(16)

export const LEADER_SIGNATURE = { charter: CHARTER, ...signed }
export const END_NOTICE = { ...LEADER_SIGNATURE, era: DATE, date: DATE }
export const TICKET = { id: filled(16), ...signed }
const MEMBERSHIP = { session, era: DATE, member: 2, ...signed }
const REMOVAL = { key: filled(32, 3), era: DATE, ...signed }

export const KNOCK: Knock = {
  name: 'Zoë 李',
  bot: false,
  signingKey: filled(32),
  hpkeKey: filled(1216),
  charter: CHARTER,
  membership: MEMBERSHIP,
  offer: { hash: filled(32), snapshot: { session, clock: [DATE, 4], current: true }, removals: filled(32) },
  signature: filled(64),
}

export const WELCOME: Welcome = {
  session,
  charter: CHARTER,
  endorsement: ENDORSEMENT,
  member: 2,
  pairKey: filled(32),
  counter: 9,
  membership: MEMBERSHIP,
  ticket: TICKET,
}

export const KEY_DELIVERY: KeyDelivery = {
  epoch: 1,
  generation: 1,
  senders: 2,
  audioKey: filled(512, 0x19),
  seed: filled(32),
  secret: filled(32),
  rooms: { allRoomsKey: filled(32), leads: false, roomKey: filled(32), place: 1 },
  chat: { counter: 1, key: filled(32) },
}

export const HANDOVER: Handover = {
  snapshot: { session, epoch: 1, generation: 1, content: filled(200), ...signed },
  current: true,
  removals: [REMOVAL, { ...REMOVAL, key: filled(32, 4) }],
}

/** What a status and a name carry when private lines are on. */
const LINE_FIELDS = { keyBundle: { key: filled(32), hpkeKey: filled(32), signature: filled(64) } }

export const CHAT_BODY: ChatBody = { member: 2, room: 1, text: 'One\n\ntwo' }

const id = '0123456789abcdef'

const chat = { id, room: 1, shownBy: 2, index: 0, last: true, bytes: filled(40, 0x61) }

export const BARE_STATUS: Status = { counter: 3, muted: false, hand: 1, help: 0 }
export const STATUS: Status = { ...BARE_STATUS, ...LINE_FIELDS, chat }

export const ROSTER = packRoster([
  { member: 1, echo: 3, host: true, leader: true, room: 0, nextRoom: 0 },
  { member: 2, echo: 3, coHost: true, hostMuted: true, room: 1, nextRoom: 2 },
  { member: 3, echo: 2, muted: true, room: 2, nextRoom: 2 },
] as Partial<RosterEntry>[] as RosterEntry[])

const NOTES: SnapshotNote[] = [
  { type: 'name', member: 2, name: 'Zoë 李', ...LINE_FIELDS },
  { type: 'room', room: 2, name: 'Garden' },
  { type: 'charter', charter: CHARTER },
  { type: 'leader-state-key', member: 2, body: filled(80) },
  { type: 'chat', id, shownBy: 2, body: filled(296) },
  { type: 'room-key', member: 2, body: filled(80) },
  { type: 'chat-refused', id },
  { type: 'personal', id, body: filled(296) },
  { type: 'post', part: toParts({ type: 'pin', id: 1, text: 'Motion' }, 1)[0]! },
  { type: 'room-post', body: filled(736) },
  { type: 'room-note', body: filled(168) },
  { type: 'part', part: toParts({ type: 'chat-refused', id }, 2)[0]! },
]

export const BARE_SNAPSHOT: Snapshot = {
  counter: 1,
  clock: [DATE, 4],
  base: [DATE - 1, 2],
  rooms: 2,
  safeFrom: { departure: 0, removal: 0 },
  absentKeyHolders: { count: 0, members: [] },
  removals: [],
  roster: ROSTER,
  notes: [],
}

export const SNAPSHOTS: Snapshot[] = [
  {
    ...BARE_SNAPSHOT,
    notes: NOTES.slice(0, 2),
    entryRules: { version: 1, body: filled(ENTRY_RULES_BYTES) },
    leaderState: filled(LEADER_STATE_PAGE_BYTES),
  },
  ...NOTES.map((note) => ({
    ...BARE_SNAPSHOT,
    counter: 2,
    startsAt: 50,
    roomsOpen: true,
    secondsLeft: 60,
    movesDue: true,
    speakers: { queue: [3], speaker: 2, secondsUsed: 5, limitSeconds: 60 },
    posts: [1],
    sealedRooms: note.type === 'room-note' ? filled(87) : undefined,
    absentKeyHolders: { count: 2, members: [4] },
    removals: [REMOVAL],
    notes: [note],
  })),
]

const switches = { waitingRoom: true, muteOnEntry: false, audienceOnEntry: false, locked: false }
const secrets = [filled(20, 1), filled(20, 2)]

export const ENTRY_RULES: EntryRules = {
  ...switches,
  replaced: 1,
  secrets,
  away: 1,
  versions: { roll: [1, 0] },
}

export const STATE_PAGE: LeaderStatePage = {
  ...switches,
  whole: true,
  versions: { details: [1, 0], pins: [2 ** 32 - 1, 2] },
  rooms: 2,
  open: true,
  endedEra: 0,
  entries: [
    ['link', 1, secrets, filled(32)],
    ['room', 1, 'Garden'],
    ['entry-rules-key', 1, filled(32)],
    [2, filled(32, 2), filled(NAME_HASH_BYTES), 1, 2, false, false, false, 'Zoë (2)', '0f'.repeat(10)],
    [3, filled(32, 3), null, 0, 0, true, true, true, null, null],
    ['document', 'doorMessage', toParts('Five minutes', 1)[0]!],
    ['chair', { tickets: [1], waitingCount: 1, knocks: [[2, 1, false]] }],
    ['waiting', { ticket: 1, name: 'Eli', bot: false, room: 0, renamed: false }],
  ],
}
