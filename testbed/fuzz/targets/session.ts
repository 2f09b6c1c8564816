// What gathers state from bodies that were sealed by a peer, and that their schema has let through.
import assert from 'node:assert/strict'
import {
  CHAT_PIECE_BYTES,
  ChatPiece,
  LEDGER_PAGE_BYTES,
  LIMITS,
  Note,
  NOTES_BYTES,
  pack,
  PROTOCOL_REVISION,
  Snapshot,
} from '@sotto/protocol'
import { ChatRelay } from '../../../packages/client/src/session/leader/chat-relay.ts'
import { type Attendee, Roster } from '../../../packages/client/src/session/leader/roster.ts'
import { afterEnding, Ledger, withNewLink } from '../../../packages/client/src/session/ledger.ts'
import { Directory } from '../../../packages/client/src/session/member/directory.ts'
import { PairChannel } from '../../../packages/client/src/session/pair-channel.ts'
import { ledgerKeyOf, Understudy } from '../../../packages/client/src/session/understudy.ts'
import { subject, type Target } from '../fuzzer.ts'
import { mutateBytes } from '../mutate-bytes.ts'
import { mutateValue } from '../mutate-value.ts'
import type { Random } from '../../random.ts'
import { filled, LEDGER_PAGE, ROWS, SNAPSHOTS } from '../samples.ts'

const pair = new PairChannel(filled(32))

/** A mutation if the schema takes it, and otherwise the sample. */
function mutateWithin<T>(schema: { safeParse(value: unknown): { data?: T } }, sample: T, random: Random): T {
  return schema.safeParse(mutateValue(sample, random)).data ?? sample
}

const CHATS = ['Hello', 'Zoë 李\n'.repeat(40), '李'.repeat(LIMITS.chatLength), ' '].map((text) =>
  new TextEncoder().encode(text),
)

function* chatPieces(random: Random): Generator<ChatPiece, never> {
  for (;;) {
    const [utf8, room] = [random.pick(CHATS), random.oneIn(4) ? random.below(2) : undefined]
    const id = String(random.below(3)).repeat(16)
    for (let index = 0, at = 0; at < utf8.length; index++) {
      const bytes = utf8.subarray(at, (at += CHAT_PIECE_BYTES))
      const piece = { id, room, index, last: at >= utf8.length, bytes }
      yield random.oneIn(3) ? mutateWithin(ChatPiece, piece, random) : piece
    }
  }
}

function attend(roster: Roster, seat: number): Attendee {
  const attendee = {
    known: roster.enrol(filled(32, seat), false),
    seat,
    name: 'Ana',
    bot: false,
    host: false,
    leads: false,
    pair,
    welcomed: true,
    revision: PROTOCOL_REVISION,
    status: { muted: false, hand: 0, help: 0 },
    cleared: { hand: 0, help: 0 },
    silenced: false,
    heardByAll: false,
  }
  roster.seat(attendee)
  return attendee
}

const chatRelay: Target = {
  name: 'ChatRelay.take',
  open(random) {
    const [roster, queue] = [new Roster([]), [] as Note[]]
    const relay = new ChatRelay(roster, queue, () => LIMITS.chatLength)
    const writers = [1, 2, 3].map((seat) => ({ attendee: attend(roster, seat), pieces: chatPieces(random) }))
    return subject({
      next() {
        const writer = random.below(writers.length)
        return { writer, piece: writers[writer]!.pieces.next().value }
      },
      feed({ writer, piece }) {
        relay.take(writers[writer]!.attendee, piece)
        // A note that members cannot read would cost them the snapshot, and one too large would block the queue.
        const notes = queue.splice(0).map((note) => Note.parse(note))
        assert.ok(notes.every((note) => pack(note).length <= NOTES_BYTES))
        return notes.some(({ type }) => type !== 'chat-refused')
      },
    })
  },
}

const LEDGER_KEYS = [1, 2].map((byte) => ({
  key: ledgerKeyOf(filled(32, byte)),
  note: { type: 'ledger-key', member: 2, body: pair.sealGroupKey('ledger', filled(32, byte)) } as const,
}))
const PAGES_PER_KEY = 20
/** A removal is kept on purpose until the meeting ends, so a meeting without end would grow. */
const PAGES_PER_MEETING = 200
const PAGE_CONTENT_BYTES = LEDGER_PAGE_BYTES - 44

const understudy: Target = {
  name: 'Understudy.read',
  open(random) {
    let reader = new Understudy(undefined)
    let pages = 0
    return subject({
      next(): Snapshot {
        if (pages % PAGES_PER_MEETING === 0)
          reader = new Understudy(random.oneIn(2) ? undefined : reader.ledger && afterEnding(reader.ledger))
        const { key, note } = LEDGER_KEYS[Math.floor(pages / PAGES_PER_KEY) % LEDGER_KEYS.length]!
        const entries = LEDGER_PAGE.entries.filter(() => random.oneIn(2))
        const page = mutateValue({ ...LEDGER_PAGE, whole: random.oneIn(4), entries }, random)
        return {
          counter: pages,
          rooms: 2,
          secondsLeft: random.oneIn(2) ? random.size(31) : undefined,
          rows: mutateBytes(ROWS, random),
          notes: pages++ % PAGES_PER_KEY === 0 ? [note] : [],
          ledger: key.seal(pack(page).length <= PAGE_CONTENT_BYTES ? page : LEDGER_PAGE, LEDGER_PAGE_BYTES),
        }
      },
      feed(snapshot) {
        const epoch = snapshot.counter + 1
        reader.read(snapshot, { member: 2, pair, epoch, now: 0 })
        const { ledger } = reader
        if (ledger?.lastEpoch !== epoch) return false
        // It is stored, and a record that cannot be read back is a lost key.
        if (epoch % 8 === 0) Ledger.parse({ ...ledger, links: withNewLink(ledger.links) })
        return true
      },
    })
  },
}

const directory: Target = {
  name: 'Directory.update',
  takesAll: true,
  open(random) {
    const listing = new Directory()
    return subject({
      next: () => mutateWithin(Snapshot, random.pick(SNAPSHOTS.slice(0, 3)), random),
      feed(snapshot) {
        listing.update(snapshot)
        assert.ok(listing.rooms.filter(Boolean).length === snapshot.rooms, 'Every room has a name')
        return true
      },
    })
  },
}

export const SESSION_TARGETS: Target[] = [chatRelay, understudy, directory]
