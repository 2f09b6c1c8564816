import { bytesToHex, randomBytes } from '@noble/curves/utils.js'
import {
  CHAT_PIECE_BYTES,
  type ChatBody,
  type ChatPiece,
  sanitizeMultiline,
  type KeyDelivery,
  LIMITS,
  MAIN_ROOM,
  type SnapshotNote,
  type Snapshot,
  UserError,
} from '@sotto/protocol'
import { ChatRatchet } from '../chat-ratchet.ts'
import type { PairChannel } from '../pair-channel.ts'
import type { MemberDirectory } from './member-directory.ts'

/** A message that no snapshot has shown after so many statuses is sent again. */
const RESEND_BEATS = 8
/** Snapshots that were on their way as a message was written may be older than its writer's screen. */
const SNAPSHOTS_WAITED = 3
const ROOM_KEYS_KEPT = 16

export interface ChatMessage {
  key: string
  name: string
  mine: boolean
  text: string
  /** The name of the room that it was for. With none, it was for everyone. */
  room: string | undefined
  /** `refused` means that it was not sent, because those who would read it had changed. */
  state: 'sending' | 'sent' | 'refused'
}

/** Whom a message is for: a room or everyone, and the names by member that its writer's screen showed there. */
export interface Readers {
  room: number | undefined
  names: ReadonlyMap<number, string>
}

interface Outgoing extends Readers {
  id: string
  member: number
  message: ChatMessage
  beats: number
  waited: number
  /** The latest snapshot of this session that shows none but its readers. */
  shownBy: number | undefined
  /** Another leader may have given its readers' numbers to other people. */
  ofEarlierSession: boolean
}

/** One person's chat: what they have yet to send, a piece in each status, and what snapshots have brought. */
export class ChatClient {
  readonly #directory: MemberDirectory
  #outbox: Outgoing[] = []
  #ratchet = new ChatRatchet()
  #roomKeys: Uint8Array[] = []
  #history: ChatMessage[] = []
  /** That of this session's last snapshot. */
  #counter: number | undefined

  constructor(directory: MemberDirectory) {
    this.#directory = directory
  }

  get messages(): ChatMessage[] {
    return [...this.#history, ...this.#outbox.map(({ message }) => message)]
  }

  write(member: number, draft: string, readers: Readers, maxLength: number): void {
    const text = sanitizeMultiline(draft)
    if (!text || text.length > maxLength)
      throw new UserError('limit', `A message has 1 to ${maxLength} characters.`)
    if (this.#outbox.length >= LIMITS.chatOutbox) {
      throw new UserError('limit', `${LIMITS.chatOutbox} of your messages are still waiting to be sent.`)
    }
    const id = bytesToHex(randomBytes(8))
    const message = {
      ...this.#message(id, { member, room: readers.room, text }, member),
      state: 'sending',
    } as const
    const ofEarlierSession = this.#counter === undefined
    const outgoing: Outgoing = {
      ...readers,
      id,
      member,
      beats: 0,
      waited: 0,
      message,
      shownBy: undefined,
      ofEarlierSession,
    }
    this.#outbox.push(outgoing)
    // A leader's screen is ahead of the last snapshot, so its message may have to wait for the next.
    if (this.#showsOnlyReaders(outgoing)) outgoing.shownBy = this.#counter
  }

  nextPiece(): ChatPiece | undefined {
    const [outgoing] = this.#outbox
    if (outgoing?.shownBy === undefined) return undefined
    const { id, room, shownBy, message } = outgoing
    const utf8 = new TextEncoder().encode(message.text)
    const pieces = Math.ceil(utf8.length / CHAT_PIECE_BYTES)
    const index = outgoing.beats++ % (pieces + RESEND_BEATS)
    if (index >= pieces) return undefined
    const bytes = utf8.subarray(index * CHAT_PIECE_BYTES, (index + 1) * CHAT_PIECE_BYTES)
    return { id, room, shownBy, index, last: index === pieces - 1, bytes }
  }

  /** Another leader's counters and keys have nothing to do with the last one's. */
  beginSession(): void {
    this.#ratchet = new ChatRatchet()
    this.#roomKeys = []
    this.#counter = undefined
    for (const outgoing of this.#outbox)
      Object.assign(outgoing, { beats: 0, shownBy: undefined, ofEarlierSession: true })
  }

  handleKey(link: KeyDelivery['chat']): void {
    this.#ratchet.resumeFrom(link)
  }

  /** Call once the directory has taken the snapshot. */
  handleSnapshot({ counter, notes, absentKeyHolders }: Snapshot, me: number, pair: PairChannel): void {
    this.#ratchet.advance(counter)
    this.#counter = counter
    for (const note of notes) this.#readNote(note, me, pair)
    for (const outgoing of this.#outbox) {
      // Someone who has left can read what goes under this snapshot, and the writer's screen may not have said so.
      if (absentKeyHolders.count > 0 && (outgoing.ofEarlierSession || outgoing.shownBy !== undefined))
        continue
      if (outgoing.ofEarlierSession && !this.#directory.hasAllNames) continue
      if (this.#showsOnlyReaders(outgoing)) outgoing.shownBy = counter
      else if (outgoing.shownBy === undefined && ++outgoing.waited >= SNAPSHOTS_WAITED)
        this.#settle(outgoing, 'refused')
    }
  }

  #readNote(note: SnapshotNote, me: number, pair: PairChannel): void {
    if (note.type === 'room-key' && note.member === me) {
      const key = pair.openGroupKey('room', note.body)
      if (key) this.#roomKeys = [key, ...this.#roomKeys].slice(0, ROOM_KEYS_KEPT)
    }
    if (!('id' in note)) return
    const [own] = this.#outbox
    if (note.id === own?.id) return this.#settle(own, note.type === 'chat' ? 'sent' : 'refused')
    const body = note.type === 'chat' && this.#ratchet.open(note.body, note.shownBy, this.#roomKeys)
    if (body) this.#keep(this.#message(note.id, body, me))
  }

  #showsOnlyReaders({ member, room, names, ofEarlierSession }: Outgoing): boolean {
    const directory = this.#directory
    const isThere =
      directory.rooms.length > 0 && directory.roster.some((row) => row.member === member && row.room === room)
    if (room !== undefined && !isThere) return false
    return directory.roster.every(
      (row) =>
        (room !== undefined && row.room !== room) ||
        (ofEarlierSession ? names.get(row.member) === directory.nameOf(row.member) : names.has(row.member)),
    )
  }

  #settle(outgoing: Outgoing, state: ChatMessage['state']): void {
    this.#outbox = this.#outbox.filter((other) => other !== outgoing)
    this.#keep({ ...outgoing.message, state })
  }

  #message(id: string, { member, room, text }: ChatBody, me: number): ChatMessage {
    const roomName =
      room === MAIN_ROOM ? 'Main room' : room && (this.#directory.rooms[room - 1] ?? `Room ${room}`)
    return {
      key: `${member} ${id}`,
      name: this.#directory.nameOf(member),
      mine: member === me,
      text,
      room: roomName || undefined,
      state: 'sent',
    }
  }

  #keep(message: ChatMessage): void {
    if (this.#history.some(({ key }) => key === message.key)) return
    this.#history = [...this.#history, message].slice(-LIMITS.chatHistory)
  }
}
