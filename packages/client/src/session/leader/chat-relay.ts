import { concatBytes } from '@noble/hashes/utils.js'
import { CHAT_PIECE_BYTES, type ChatPiece, ChatText, LIMITS, type SnapshotNote } from '@sotto/protocol'
import { ChatRatchet } from '../chat-ratchet.ts'
import type { MemberRecord } from '../leader-state.ts'
import { RoomChatKeys } from './room-chat-keys.ts'
import type { SeatedMember } from './roster.ts'

/** A UTF-16 unit takes at most three bytes. */
const MAX_PIECES = Math.ceil((3 * LIMITS.chatLength) / CHAT_PIECE_BYTES)

/** Reassembles chat from statuses, seals it for those whom its writer saw, and queues it for snapshots. */
export class ChatRelay {
  readonly ratchet = new ChatRatchet()
  readonly roomKeys = new RoomChatKeys()
  readonly #maxLength: () => number
  readonly #partial = new WeakMap<SeatedMember, ChatPiece[]>()
  readonly #lastQueued = new WeakMap<MemberRecord, SnapshotNote>()
  readonly #toAll: SnapshotNote[] = []
  readonly #toRooms: SnapshotNote[] = []

  constructor(maxLength: () => number) {
    this.#maxLength = maxLength
  }

  /** A room's message waits for every room's keys, so that its timing does not show which room it is for. */
  get queues(): SnapshotNote[][] {
    return [this.#toAll, this.roomKeys.deliveries, this.#toRooms]
  }

  handlePiece(writer: SeatedMember, piece: ChatPiece): void {
    const earlier = piece.index === 0 ? [] : (this.#partial.get(writer) ?? [])
    this.#partial.delete(writer)
    if (piece.index !== earlier.length || piece.index >= MAX_PIECES || (earlier[0] ?? piece).id !== piece.id)
      return
    const pieces = [...earlier, piece]
    if (piece.last) this.#relay(writer.record, piece, concatBytes(...pieces.map(({ bytes }) => bytes)))
    else this.#partial.set(writer, pieces)
  }

  #relay(writer: MemberRecord, piece: ChatPiece, utf8: Uint8Array): void {
    // Each person may have one message waiting, or an altered client could grow the queues without bound.
    const last = this.#lastQueued.get(writer)
    if (last && (this.#toAll.includes(last) || this.#toRooms.includes(last))) return
    const { id, shownBy, room } = piece
    const body = this.#seal(writer, piece, utf8)
    const note: SnapshotNote = body ? { type: 'chat', id, shownBy, body } : { type: 'chat-refused', id }
    this.#lastQueued.set(writer, note)
    ;(room === undefined ? this.#toAll : this.#toRooms).push(note)
  }

  #seal(writer: MemberRecord, { shownBy, room }: ChatPiece, utf8: Uint8Array): Uint8Array | undefined {
    const text = ChatText.safeParse(new TextDecoder().decode(utf8)).data
    if (text === undefined || text.length > this.#maxLength()) return undefined
    const roomKey = room === writer.roomNow ? this.roomKeys.keyAt(shownBy, room, writer) : undefined
    if (room !== undefined && !roomKey) return undefined
    return this.ratchet.seal({ member: writer.member, room, text }, shownBy, roomKey)
  }
}
