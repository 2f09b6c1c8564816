import { bytesToHex, hexToBytes, randomBytes } from '@noble/curves/utils.js'
import {
  type ChatBody,
  type ChatPiece,
  type FileCard,
  type KeyDelivery,
  LIMITS,
  pack,
  type PersonalNote,
  sanitizeMultiline,
  type Snapshot,
  type SnapshotNote,
  t,
  UserError,
} from '@sotto/protocol'
import { ChatRatchet } from '../chat-ratchet.ts'
import type { PairChannel } from '../pair-channel.ts'
import type { ChatMessage, Conversation } from './chat-message.ts'
import { ChatOutbox, type Outgoing, type Readers } from './chat-outbox.ts'
import type { DirectMessageCipher } from './direct-message-cipher.ts'
import type { MemberDirectory } from './member-directory.ts'

const ROOM_KEYS_KEPT = 16

export interface ChatClientOptions {
  cipher: DirectMessageCipher
  date: () => number
  track: (work: Promise<void>) => void
}

type Saved = Pick<Conversation, 'history' | 'outbox'>

/** A member's side of chat: what they write, and what snapshots bring. */
export class ChatClient {
  /** The keys of the rooms that this member has been in, the newest first. */
  roomKeys: Uint8Array[] = []
  readonly #directory: MemberDirectory
  readonly #options: ChatClientOptions
  readonly #outbox: ChatOutbox
  #ratchet = new ChatRatchet()
  #history: ChatMessage[]
  #saved: (Saved & { items: readonly Outgoing[] }) | undefined

  constructor(directory: MemberDirectory, options: ChatClientOptions, saved?: Saved) {
    this.#directory = directory
    this.#options = options
    this.#outbox = new ChatOutbox(directory)
    this.#history = saved?.history ?? []
    for (const { id, message, names, ...readers } of saved?.outbox ?? []) {
      // A file's bytes have gone with the page.
      if (message.file) this.#addToHistory({ ...message, state: 'refused' })
      else this.#encode(this.#outbox.add(id, message, { ...readers, names: new Map(names) }))
    }
  }

  get messages(): ChatMessage[] {
    return [...this.#history, ...this.#outbox.items.map(({ message }) => message)]
  }

  /** The same object, until something changes. */
  get saved(): Saved {
    const { items } = this.#outbox
    if (this.#saved?.history === this.#history && this.#saved.items === items) return this.#saved
    const outbox = items.map(({ id, message, room, to, names }) => ({
      id,
      message,
      room,
      to,
      names: [...names],
    }))
    this.#saved = { history: this.#history, outbox, items }
    return this.#saved
  }

  write(member: number, draft: string, readers: Readers, most: number): void {
    const text = sanitizeMultiline(draft)
    if (!text || text.length > most)
      throw new UserError('limit', t('A message has 1 to {most} characters.', { most }))
    this.#encode(this.#add({ member, room: readers.room, text }, readers))
  }

  /** The message waits for the returned function, which says whether the server takes the file. */
  announceFile(member: number, file: FileCard, readers: Readers): (accepted: boolean) => void {
    const outgoing = this.#add({ member, room: readers.room, text: file.name, file }, readers)
    return (accepted) => {
      if (!this.#outbox.items.includes(outgoing)) return
      if (accepted) outgoing.content = pack(file)
      else this.#finish(outgoing, 'refused')
    }
  }

  nextPiece(): ChatPiece | undefined {
    return this.#outbox.nextPiece()
  }

  /** Call when another leader's session begins. Its counters and keys are unrelated to the last one's. */
  beginSession(): void {
    this.#ratchet = new ChatRatchet()
    this.roomKeys = []
    this.#outbox.beginSession()
  }

  handleKey(ratchet: KeyDelivery['chat']): void {
    this.#ratchet.resumeFrom(ratchet)
  }

  /** Call after the directory has been updated from the snapshot. */
  handleSnapshot({ counter, notes }: Snapshot, me: number, pair: PairChannel): void {
    this.#ratchet.advance(counter)
    for (const note of notes) this.#readNote(note, me, pair)
    for (const outgoing of this.#outbox.handleSnapshot(counter)) this.#finish(outgoing, 'refused')
  }

  handlePersonalNote(note: Extract<PersonalNote, { type: 'chat' | 'direct' }>, me: number): void {
    if (note.type === 'chat') return this.#addToHistory(this.#message(note.id, note.body, me))
    const { id, member, sealed } = note
    const show = (text: string | undefined): void => {
      if (text)
        this.#addToHistory({ ...this.#message(id, { member, text }, me), to: this.#directory.nameOf(me) })
    }
    this.#options.track(this.#options.cipher.open(id, member, sealed).then(show))
  }

  #add(body: ChatBody, readers: Readers): Outgoing {
    const id = bytesToHex(randomBytes(8))
    const to = readers.to && readers.names.get(readers.to.member)
    return this.#outbox.add(id, { ...this.#message(id, body, body.member), to, state: 'sending' }, readers)
  }

  #encode(outgoing: Outgoing): void {
    const { id, to, message } = outgoing
    if (!to) return void (outgoing.content = new TextEncoder().encode(message.text))
    const sealing = this.#options.cipher.seal(hexToBytes(to.key), id, message.member, message.text)
    this.#options.track(
      sealing.then((sealed) =>
        sealed ? void (outgoing.content = sealed) : this.#finish(outgoing, 'refused'),
      ),
    )
  }

  #readNote(note: SnapshotNote, me: number, pair: PairChannel): void {
    if (note.type === 'room-key' && (note.member ?? me) === me) {
      const key = pair.openGroupKey('room', note.body)
      if (key) this.roomKeys = [key, ...this.roomKeys].slice(0, ROOM_KEYS_KEPT)
    }
    if (!('id' in note)) return
    const own = this.#outbox.items.find(({ id }) => id === note.id)
    if (own) return this.#finish(own, note.type === 'chat-refused' ? 'refused' : 'sent')
    if (note.type !== 'chat') return
    const body = this.#ratchet.open(note.body, note.shownBy, this.roomKeys)
    if (body) this.#addToHistory(this.#message(note.id, body, me))
  }

  #finish(outgoing: Outgoing, state: ChatMessage['state']): void {
    this.#outbox.remove(outgoing)
    this.#addToHistory({ ...outgoing.message, state })
  }

  #message(id: string, { member, room, text, file }: ChatBody, me: number): ChatMessage {
    return {
      key: `${member} ${id}`,
      member,
      name: this.#directory.nameOf(member),
      mine: member === me,
      text,
      room: room === undefined ? undefined : this.#directory.roomNameOf(room),
      file: file && { ...file, id: bytesToHex(file.id), key: bytesToHex(file.key) },
      date: Math.floor(this.#options.date()),
      state: 'sent',
    }
  }

  #addToHistory(message: ChatMessage): void {
    if (this.#history.some(({ key }) => key === message.key)) return
    this.#history = [...this.#history, message].slice(-LIMITS.chatHistory)
  }
}
