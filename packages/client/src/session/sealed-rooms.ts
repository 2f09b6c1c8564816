// While guests see only their own room, a snapshot's roster has no rooms. Each room has a secret that is new in
// every snapshot. For each person, `sealedRooms` holds:
// - their room and its secret, under a one-time pad from their pair key. A chair gets the root of all the secrets;
// - two tags, which only those who have a room's secret can match, for the room that they are in and the next;
// - both rooms, under a pad from the root.
import { equalBytes } from '@noble/curves/utils.js'
import { concatBytes } from '@noble/hashes/utils.js'
import {
  HIDDEN_ROOM,
  LIMITS,
  packRoster,
  type RosterEntry,
  type Snapshot,
  SnapshotNote,
  unpackRoster,
} from '@sotto/protocol'
import { deriveKey } from '../crypto/kdf.ts'
import { SealingKey } from '../crypto/sealing-key.ts'
import type { PairChannel } from './pair-channel.ts'

export const ROOM_SECRET_BYTES = 16
const TAG_BYTES = 5
const TAGS_AT = 1 + ROOM_SECRET_BYTES
const ROOMS_AT = TAGS_AT + 2 * TAG_BYTES
const ENTRY_BYTES = ROOMS_AT + 2
const NOTE_PADDING_BYTES = 128

/** The host, the co-hosts and whoever leads. They see every room, and everyone sees their names. */
export const isChair = ({ host, coHost, leader }: Pick<RosterEntry, 'host' | 'coHost' | 'leader'>): boolean =>
  host || coHost || leader

const xor = (bytes: Uint8Array, pad: Uint8Array): Uint8Array => bytes.map((byte, i) => byte ^ pad[i]!)
const secretOf = (root: Uint8Array, room: number): Uint8Array =>
  deriveKey(root, 'room secret', room).subarray(0, ROOM_SECRET_BYTES)
const roomsPad = (root: Uint8Array, member: number): Uint8Array => deriveKey(root, 'rooms pad', member)
const tagOf = (secret: Uint8Array, member: number, next: boolean): Uint8Array =>
  deriveKey(secret, 'room tag', member, next).subarray(0, TAG_BYTES)
const noteKeyOf = (secret: Uint8Array): SealingKey => new SealingKey(secret, 'room note key')

export function sealRooms(
  root: Uint8Array,
  counter: number,
  entries: readonly RosterEntry[],
  pairs: readonly PairChannel[],
): Pick<Snapshot, 'roster' | 'sealedRooms'> {
  const sealed = entries.map((entry, i) => {
    const { member, room, nextRoom } = entry
    const secret = secretOf(root, room)
    const own = Uint8Array.from(isChair(entry) ? [HIDDEN_ROOM, ...root] : [room, ...secret])
    return concatBytes(
      xor(own, pairs[i]!.padFor(counter)),
      tagOf(secret, member, false),
      tagOf(secretOf(root, nextRoom), member, true),
      xor(Uint8Array.of(room, nextRoom), roomsPad(root, member)),
    )
  })
  const hidden = entries.map((entry) => ({ ...entry, room: HIDDEN_ROOM, nextRoom: HIDDEN_ROOM }))
  return { roster: packRoster(hidden), sealedRooms: concatBytes(...sealed) }
}

export function sealRoomNote(root: Uint8Array, room: number, note: SnapshotNote): SnapshotNote {
  return { type: 'room-note', body: noteKeyOf(secretOf(root, room)).sealInBlocks(note, NOTE_PADDING_BYTES) }
}

/** The snapshot with as much in the clear as this member may know. */
export function revealRoomsTo(snapshot: Snapshot, me: number, pair: PairChannel): Snapshot {
  if (!snapshot.sealedRooms) return snapshot
  const index = unpackRoster(snapshot.roster).findIndex(({ member }) => member === me)
  const own = xor(entryAt(snapshot, index).subarray(0, TAGS_AT), pair.padFor(snapshot.counter))
  const [room = HIDDEN_ROOM, secret] = [own[0], own.subarray(1)]
  if (room === HIDDEN_ROOM) return revealAllRooms(snapshot, secret)
  return reveal(snapshot, [secret], (entry, member) =>
    [false, true].map((next) => {
      const at = TAGS_AT + Number(next) * TAG_BYTES
      return equalBytes(entry.subarray(at, at + TAG_BYTES), tagOf(secret, member, next)) ? room : HIDDEN_ROOM
    }),
  )
}

export function revealAllRooms(snapshot: Snapshot, root: Uint8Array): Snapshot {
  const secrets = Array.from({ length: snapshot.rooms + 1 }, (_, room) => secretOf(root, room))
  return reveal(snapshot, secrets, (entry, member) => [
    ...xor(entry.subarray(ROOMS_AT), roomsPad(root, member)),
  ])
}

function entryAt({ sealedRooms }: Snapshot, index: number): Uint8Array {
  return index < 0 ? new Uint8Array() : sealedRooms!.subarray(index * ENTRY_BYTES, (index + 1) * ENTRY_BYTES)
}

function reveal(
  snapshot: Snapshot,
  secrets: readonly Uint8Array[],
  roomsOf: (entry: Uint8Array, member: number) => number[],
): Snapshot {
  const valid = (room = HIDDEN_ROOM): number => (room <= LIMITS.rooms ? room : HIDDEN_ROOM)
  const entries = unpackRoster(snapshot.roster).map((entry, i) => {
    const sealed = entryAt(snapshot, i)
    const [room, nextRoom] = sealed.length === ENTRY_BYTES ? roomsOf(sealed, entry.member) : []
    return { ...entry, room: valid(room), nextRoom: valid(nextRoom) }
  })
  const keys = secrets.map(noteKeyOf)
  const notes = snapshot.notes.flatMap((note) =>
    note.type === 'room-note' ? keys.flatMap((key) => key.open(SnapshotNote, note.body) ?? []) : note,
  )
  return { ...snapshot, roster: packRoster(entries), notes }
}
