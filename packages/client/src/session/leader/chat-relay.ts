import { concatBytes } from '@noble/hashes/utils.js'
import {
  CHAT_CONTENT_BYTES,
  CHAT_PIECE_BYTES,
  type ChatBody,
  type ChatPiece,
  ChatText,
  FileCard,
  type SnapshotNote,
  unpack,
} from '@sotto/protocol'
import { ChatRatchet } from '../chat-ratchet.ts'
import type { MemberRecord } from '../leader-state.ts'
import { ChatRedelivery, type RelayedMessage } from './chat-redelivery.ts'
import { PersonalNotes } from './personal-notes.ts'
import { RoomChatKeys } from './room-chat-keys.ts'
import type { SeatedMember } from './roster.ts'

const MAX_PIECES = Math.ceil(CHAT_CONTENT_BYTES / CHAT_PIECE_BYTES)
const ROSTERS_KEPT = 64

/** Which rooms someone may write to: their own and all together, any one too, or their own alone. */
export type WritingRights = 'usual' | 'any-room' | 'own-room'

/** Reassembles chat from statuses, seals it for those whom its writer saw, and queues it for snapshots. */
export class ChatRelay {
  readonly ratchet = new ChatRatchet()
  readonly roomKeys = new RoomChatKeys()
  readonly personal = new PersonalNotes()
  readonly #redelivery = new ChatRedelivery(this.personal)
  readonly #maxLength: () => number
  readonly #isChair: (seated: SeatedMember) => boolean
  readonly #partial = new WeakMap<SeatedMember, ChatPiece[]>()
  readonly #lastQueued = new WeakMap<MemberRecord, SnapshotNote>()
  readonly #toAll: SnapshotNote[] = []
  readonly #toRooms: SnapshotNote[] = []
  /** Who was on the roster, from each snapshot at which that changed. The oldest come first. */
  #rosters: { from: number; present: readonly SeatedMember[]; people: Set<MemberRecord> }[] = []
  #counter = 0

  constructor(maxLength: () => number, isChair: (seated: SeatedMember) => boolean) {
    this.#maxLength = maxLength
    this.#isChair = isChair
  }

  /** A room's message waits for every room's keys, so that its timing does not show which room it is for. */
  get queues(): SnapshotNote[][] {
    const { chairsAnswers, guestsAnswers, repeats } = this.personal
    return [chairsAnswers, this.#toAll, this.roomKeys.deliveries, this.#toRooms, repeats, guestsAnswers]
  }

  /** Call before each snapshot. */
  advance(counter: number, present: readonly SeatedMember[]): void {
    this.#counter = counter
    this.ratchet.advance(counter)
    if (present === this.#present) return
    const people = new Set(present.map(({ record }) => record))
    this.#rosters = [...this.#rosters, { from: counter, present, people }].slice(-ROSTERS_KEPT)
  }

  handleSeen(reader: SeatedMember, seen: number): void {
    this.#redelivery.handleSeen(reader, seen, this.#counter)
  }

  handlePiece(writer: SeatedMember, piece: ChatPiece, rights: WritingRights = 'usual'): void {
    const earlier = piece.index === 0 ? [] : (this.#partial.get(writer) ?? [])
    this.#partial.delete(writer)
    if (piece.index !== earlier.length || piece.index >= MAX_PIECES || (earlier[0] ?? piece).id !== piece.id)
      return
    const pieces = [...earlier, piece]
    if (!piece.last) return void this.#partial.set(writer, pieces)
    // Each person may have one message waiting, or an altered client could grow the queues without bound.
    const last = this.#lastQueued.get(writer.record)
    if (last && (this.#toAll.includes(last) || this.#toRooms.includes(last))) return
    const content = concatBytes(...pieces.map(({ bytes }) => bytes))
    const sealed = piece.to
      ? this.#sealForOne(writer.record, piece, content, rights)
      : this.#sealForMany(writer.record, piece, content, rights)
    const note = sealed ?? { type: 'chat-refused', id: piece.id }
    this.#lastQueued.set(writer.record, note)
    ;(piece.room === undefined ? this.#toAll : this.#toRooms).push(note)
  }

  get #present(): readonly SeatedMember[] {
    return this.#rosters.at(-1)?.present ?? []
  }

  /** The content is sealed for its reader already. This layer keeps the others from seeing who wrote to whom. */
  #sealForOne(
    writer: MemberRecord,
    { id, to }: ChatPiece,
    sealed: Uint8Array,
    rights: WritingRights,
  ): SnapshotNote | undefined {
    const reader = this.#present.find(({ record }) => record.member === to)
    if (!reader || sealed.length > CHAT_CONTENT_BYTES) return undefined
    if (rights === 'own-room' && reader.record.roomNow !== writer.roomNow && !this.#isChair(reader))
      return undefined
    const note = { type: 'direct', id, member: writer.member, sealed } as const
    const isFor = (person: MemberRecord): boolean => person === reader.record
    this.#log({ note, writer, shownBy: this.#counter, isFor, concerns: isFor })
    return { type: 'personal', id, body: reader.pair.sealNote(note) }
  }

  #sealForMany(
    writer: MemberRecord,
    piece: ChatPiece,
    content: Uint8Array,
    rights: WritingRights,
  ): SnapshotNote | undefined {
    const { id, shownBy, room } = piece
    const file = piece.file ? unpack(FileCard, content) : undefined
    const text = piece.file ? file?.name : ChatText.safeParse(new TextDecoder().decode(content)).data
    if (text === undefined || (!file && text.length > this.#maxLength())) return undefined
    const fromInside = rights !== 'any-room'
    const roomKey =
      room !== undefined && (!fromInside || room === writer.roomNow)
        ? this.roomKeys.keyAt(shownBy, room, fromInside ? writer : undefined)
        : undefined
    if (room === undefined ? rights === 'own-room' : !roomKey) return undefined
    const body: ChatBody = { member: writer.member, room, text, file }
    const sealed = this.ratchet.seal(body, shownBy, roomKey)
    if (!sealed) return undefined

    const shown = this.#rosters.findLast(({ from }) => from <= shownBy)?.people
    const inRoom = room === undefined ? undefined : this.roomKeys.holdersAt(shownBy, room)
    this.#log({
      note: { type: 'chat', id, body },
      writer,
      shownBy,
      isFor: (person) => shown?.has(person) === true && (inRoom?.has(person) ?? true),
      concerns: (person) => room === undefined || room === person.roomNow,
    })
    return { type: 'chat', id, shownBy, body: sealed }
  }

  #log(message: Omit<RelayedMessage, 'counter'>): void {
    this.#redelivery.add({ ...message, counter: this.#counter }, this.#present)
  }
}
