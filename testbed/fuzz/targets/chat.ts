// Both ends of the chat: the leader's relay with altered members, and a member with an altered leader.
import assert from 'node:assert/strict'
import {
  ChatClient,
  ChatRatchet,
  ChatRelay,
  DirectMessageCipher,
  MemberDirectory,
  PairChannel,
  Roster,
  type SeatedMember,
} from '@sotto/client/testing'
import {
  CHAT_PIECE_BYTES,
  type ChatBody,
  ChatPiece,
  ChatText,
  type KeyDelivery,
  LIMITS,
  NOTES_BYTES,
  pack,
  Snapshot,
  SnapshotNote,
  STATUS_BYTES,
} from '@sotto/protocol'
import type { Random } from '../../random.ts'
import { harness, type Harness, type Target } from '../fuzzer.ts'
import { mutateValue, mutateWithin } from '../mutate-value.ts'
import { BARE_SNAPSHOT, BARE_STATUS, filled, SNAPSHOTS } from '../samples.ts'

const pair = new PairChannel(filled(32))
const cipher = new DirectMessageCipher(filled(16), filled(32))

const TEXTS = ['Hello', 'Zoë 李\n'.repeat(40).trim(), '李'.repeat(LIMITS.chatLength), ' ']

function* chatPieces(random: Random, counter: () => number): Generator<ChatPiece, never> {
  for (;;) {
    const utf8 = new TextEncoder().encode(random.pick(TEXTS))
    const room = random.oneIn(2) ? random.below(2) : undefined
    const [id, shownBy] = [String(random.below(3)).repeat(16), counter()]
    for (let index = 0, at = 0; at < utf8.length; index++) {
      const bytes = utf8.subarray(at, (at += CHAT_PIECE_BYTES))
      const piece = { id, room, shownBy, index, last: at >= utf8.length, bytes }
      yield random.oneIn(3) ? mutateWithin<ChatPiece>(ChatPiece, piece, random) : piece
    }
  }
}

function attend(roster: Roster, seat: number): SeatedMember {
  const record = roster.addRecord(filled(32, seat), false)
  const seated = { record, seat, name: `Seat ${seat}`, pair, welcomed: true } as SeatedMember
  roster.seat(seated)
  return seated
}

const relay: Target = {
  name: 'ChatRelay.take',
  open(random) {
    const [roster, relay] = [
      new Roster([]),
      new ChatRelay(
        () => LIMITS.chatLength,
        () => false,
      ),
    ]
    let counter = 0
    const writers = [1, 2, 3].map((seat) => ({
      seated: attend(roster, seat),
      pieces: chatPieces(random, () => counter),
    }))
    relay.ratchet.reseed()
    const publish = (): void => {
      if (random.oneIn(4)) random.pick(roster.records).roomNow = random.below(2)
      relay.advance(++counter, roster.present)
      relay.roomKeys.update(counter, roster.present, new Set(roster.present.map(({ seat }) => seat)))
    }
    publish()
    return harness({
      next() {
        if (random.oneIn(10)) publish()
        const writer = random.below(writers.length)
        return { writer, piece: writers[writer]!.pieces.next().value }
      },
      feed({ writer, piece }) {
        const { seated } = writers[writer]!
        relay.handlePiece(seated, piece)
        // An invalid note would spoil the whole snapshot, and an oversized one would block the queue.
        const notes = relay.queues.flatMap((queue) => queue.splice(0)).map((note) => SnapshotNote.parse(note))
        assert.ok(notes.every((note) => pack(note).length <= NOTES_BYTES))
        const sent = notes.find((note) => note.type === 'chat')
        if (!sent) return false
        const { record } = seated
        const roomKey = relay.roomKeys.keyAt(sent.shownBy, record.roomNow, record)
        const body = relay.ratchet.open(sent.body, sent.shownBy, roomKey ? [roomKey] : [])
        assert.equal(
          body?.member,
          record.member,
          "It goes out in its writer's name, and to no room but theirs",
        )
        assert.equal(relay.ratchet.open(sent.body, sent.shownBy, []) === undefined, piece.room !== undefined)
        return true
      },
    })
  },
}

const ME = 2
/** The room keys that the reader gets, and one that it never does. */
const GIVEN_KEYS = [filled(32, 1), filled(32, 2)]
const WITHHELD_KEY = filled(32, 3)
const UNREADABLE = 'For another room'
const SNAPSHOTS_PER_SESSION = 300

interface ReaderInput {
  snapshot: Snapshot
  /** A chat key that was delivered before the snapshot. */
  chatKey: KeyDelivery['chat'] | undefined
  /** A message that the member writes before the snapshot. */
  draft: string | undefined
}

class ChatReaderHarness implements Harness<ReaderInput> {
  readonly #random: Random
  readonly #directory = new MemberDirectory()
  readonly #chat = new ChatClient(this.#directory, { cipher, date: () => 0, track() {} })
  #ratchet = new ChatRatchet()
  #counter = 0
  #ownId: string | undefined

  constructor(random: Random) {
    this.#random = random
  }

  next(): ReaderInput {
    const random = this.#random
    if (this.#counter % SNAPSHOTS_PER_SESSION === 0) this.#beginSession()
    const renews = this.#counter === 0 || random.oneIn(20)
    if (renews) this.#ratchet.reseed()
    const chatKey = renews ? this.#ratchet.next : undefined
    this.#ratchet.advance(++this.#counter)
    const notes = Array.from({ length: random.below(4) }, () => this.#note())
    const snapshot = { ...BARE_SNAPSHOT, counter: this.#counter, rooms: random.pick([0, 2]), notes }
    return {
      snapshot: random.oneIn(4) ? mutateWithin<Snapshot>(Snapshot, snapshot, random) : snapshot,
      chatKey:
        chatKey && random.oneIn(8)
          ? { ...chatKey, counter: random.size(random.oneIn(20) ? 31 : 9) }
          : chatKey,
      draft: random.oneIn(12) ? random.pick(TEXTS.slice(0, -1)) : undefined,
    }
  }

  feed({ snapshot, chatKey, draft }: ReaderInput): boolean {
    const chat = this.#chat
    if (draft && chat.messages.filter(({ state }) => state === 'sending').length < LIMITS.chatOutbox)
      this.#write(draft)
    const before = chat.messages.findLast(({ state }) => state !== 'sending')
    if (chatKey) chat.handleKey(chatKey)
    this.#directory.update(snapshot)
    chat.handleSnapshot(snapshot, ME, pair)

    const piece = chat.nextPiece()
    this.#ownId = piece?.id ?? this.#ownId
    assert.equal(
      pair.sealStatus({ ...BARE_STATUS, chat: piece && ChatPiece.parse(piece) }).length,
      STATUS_BYTES,
    )
    const { messages } = chat
    assert.ok(messages.length <= LIMITS.chatHistory + LIMITS.chatOutbox)
    assert.equal(new Set(messages.map(({ key }) => key)).size, messages.length, 'No message is shown twice')
    const last = messages.findLast(({ state }) => state !== 'sending')
    if (last === before) return false
    assert.ok(ChatText.safeParse(last!.text).success && last!.name !== '')
    assert.notEqual(last!.text, UNREADABLE)
    return true
  }

  #beginSession(): void {
    this.#ratchet = new ChatRatchet()
    this.#counter = 0
    this.#chat.beginSession()
    this.#directory.beginSession()
  }

  #write(draft: string): void {
    const directory = this.#directory
    const names = new Map(directory.roster.map(({ member }) => [member, directory.nameOf(member)]))
    this.#chat.write(ME, draft, { room: this.#random.pick([undefined, 1]), names }, LIMITS.chatLength)
  }

  #note(): SnapshotNote {
    const random = this.#random
    const fresh = Buffer.from(random.bytes(8)).toString('hex')
    const id = random.oneIn(4) ? random.pick([this.#ownId ?? fresh, '0'.repeat(16)]) : fresh
    const roll = random.below(10)
    if (roll === 0) return { type: 'chat-refused', id }
    if (roll === 1)
      return { type: 'room-key', member: ME, body: pair.sealGroupKey('room', random.pick(GIVEN_KEYS)) }
    if (roll === 2) return random.pick(random.pick(SNAPSHOTS).notes)
    const roomKey = random.oneIn(2) ? random.pick([...GIVEN_KEYS, WITHHELD_KEY]) : undefined
    const shownBy = Math.max(1, this.#counter - random.below(3))
    const text = roomKey === WITHHELD_KEY ? UNREADABLE : random.pick(TEXTS)
    const body = { member: random.between(1, 3), room: roomKey && random.below(4), text }
    // The body is sealed correctly, so that its mutated content reaches the schema.
    const content = (random.oneIn(2) ? mutateValue(body, random) : body) as ChatBody
    const note = { type: 'chat', id, shownBy, body: this.#ratchet.seal(content, shownBy, roomKey) }
    return SnapshotNote.safeParse(note).data ?? { type: 'chat-refused', id }
  }
}

export const CHAT_TARGETS: Target[] = [
  relay,
  { name: 'ChatClient.handleSnapshot', oneIn: 2, open: (random) => new ChatReaderHarness(random) },
]
