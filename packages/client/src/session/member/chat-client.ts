import { bytesToHex, randomBytes } from '@noble/curves/utils.js'
import {
  CHAT_PIECE_BYTES,
  type ChatBody,
  type ChatPiece,
  type KeyDelivery,
  LIMITS,
  MAIN_ROOM,
  sanitizeMultiline,
  type Snapshot,
  type SnapshotNote,
  UserError,
} from '@sotto/protocol'
import { ChatRatchet } from '../chat-ratchet.ts'
import type { PairChannel } from '../pair-channel.ts'
import type { MemberDirectory } from './member-directory.ts'

/** A message that no snapshot has shown after this many more statuses is sent again. */
const RESEND_AFTER_STATUSES = 8
/** A message waits this long before it is refused: snapshots in flight may be older than the screen. */
const SNAPSHOTS_WAITED = 3
const ROOM_KEYS_KEPT = 16

export interface ChatMessage {
  key: string
  name: string
  mine: boolean
  text: string
  /** The name of the room that it was for, or undefined if it was for everyone. */
  room: string | undefined
  /** `refused` means that it was not sent, because those who would read it had changed. */
  state: 'sending' | 'sent' | 'refused'
}

/** Whom a message is for: a room or everyone, and the people whom its writer's screen showed there. */
export interface Readers {
  room: number | undefined
  names: ReadonlyMap<number, string>
}

interface Outgoing extends Readers {
  id: string
  member: number
  message: ChatMessage
  statusesSent: number
  snapshotsWaited: number
  /** The latest snapshot of this session that shows nobody but its readers. Its key will seal the message. */
  shownBy: number | undefined
  /** Another leader may have given its readers' numbers to other people. */
  ofEarlierSession: boolean
}

/** A member's side of chat. It sends a message only if the writer's screen showed everyone who could read it. */
export class ChatClient {
  readonly #directory: MemberDirectory
  #outbox: Outgoing[] = []
  #ratchet = new ChatRatchet()
  #roomKeys: Uint8Array[] = []
  #history: ChatMessage[] = []
  /** The counter of this session's last snapshot. */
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
    const outgoing: Outgoing = {
      ...readers,
      id,
      member,
      statusesSent: 0,
      snapshotsWaited: 0,
      message: { ...this.#message(id, { member, room: readers.room, text }, member), state: 'sending' },
      shownBy: undefined,
      ofEarlierSession: this.#counter === undefined,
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
    const index = outgoing.statusesSent++ % (pieces + RESEND_AFTER_STATUSES)
    if (index >= pieces) return undefined
    const bytes = utf8.subarray(index * CHAT_PIECE_BYTES, (index + 1) * CHAT_PIECE_BYTES)
    return { id, room, shownBy, index, last: index === pieces - 1, bytes }
  }

  /** Call when another leader's session begins. Its counters and keys are unrelated to the last one's. */
  beginSession(): void {
    this.#ratchet = new ChatRatchet()
    this.#roomKeys = []
    this.#counter = undefined
    for (const outgoing of this.#outbox)
      Object.assign(outgoing, { statusesSent: 0, shownBy: undefined, ofEarlierSession: true })
  }

  handleKey(ratchet: KeyDelivery['chat']): void {
    this.#ratchet.resumeFrom(ratchet)
  }

  /** Call after the directory has been updated from the snapshot. */
  handleSnapshot({ counter, notes, absentKeyHolders }: Snapshot, me: number, pair: PairChannel): void {
    this.#ratchet.advance(counter)
    this.#counter = counter
    for (const note of notes) this.#readNote(note, me, pair)
    for (const outgoing of this.#outbox) {
      // Someone who has left holds this snapshot's key, and the writer's screen may not have said so.
      if (absentKeyHolders.count > 0 && (outgoing.ofEarlierSession || outgoing.shownBy !== undefined))
        continue
      if (outgoing.ofEarlierSession && !this.#directory.hasAllNames) continue
      if (this.#showsOnlyReaders(outgoing)) outgoing.shownBy = counter
      else if (outgoing.shownBy === undefined && ++outgoing.snapshotsWaited >= SNAPSHOTS_WAITED)
        this.#finish(outgoing, 'refused')
    }
  }

  #readNote(note: SnapshotNote, me: number, pair: PairChannel): void {
    if (note.type === 'room-key' && note.member === me) {
      const key = pair.openGroupKey('room', note.body)
      if (key) this.#roomKeys = [key, ...this.#roomKeys].slice(0, ROOM_KEYS_KEPT)
    }
    if (!('id' in note)) return
    const [own] = this.#outbox
    if (note.id === own?.id) return this.#finish(own, note.type === 'chat' ? 'sent' : 'refused')
    const body = note.type === 'chat' && this.#ratchet.open(note.body, note.shownBy, this.#roomKeys)
    if (body) this.#addToHistory(this.#message(note.id, body, me))
  }

  #showsOnlyReaders({ member, room, names, ofEarlierSession }: Outgoing): boolean {
    const { rooms, roster } = this.#directory
    const readers = roster.filter((entry) => room === undefined || entry.room === room)
    const writerIsThere = rooms.length > 0 && readers.some((entry) => entry.member === member)
    if (room !== undefined && !writerIsThere) return false
    return readers.every(({ member: reader }) =>
      ofEarlierSession ? names.get(reader) === this.#directory.nameOf(reader) : names.has(reader),
    )
  }

  #finish(outgoing: Outgoing, state: ChatMessage['state']): void {
    this.#outbox = this.#outbox.filter((other) => other !== outgoing)
    this.#addToHistory({ ...outgoing.message, state })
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

  #addToHistory(message: ChatMessage): void {
    if (this.#history.some(({ key }) => key === message.key)) return
    this.#history = [...this.#history, message].slice(-LIMITS.chatHistory)
  }
}
