import { CHAT_PIECE_BYTES, type ChatPiece, LIMITS, t, UserError } from '@sotto/protocol'
import type { ChatMessage, UnsentMessage } from './chat-message.ts'
import type { MemberDirectory } from './member-directory.ts'

/** A message that no snapshot has shown after this many more statuses is sent again. */
const RESEND_AFTER_STATUSES = 8
/** A message waits this long before it is refused: snapshots in flight may be older than the screen. */
const SNAPSHOTS_WAITED = 3
/** Its one reader may be reloading. */
const SNAPSHOTS_WAITED_FOR_ONE = 40

/** Whom a message is for: a room, one person or everyone, and the people whom its writer's screen showed there. */
export interface Readers extends Pick<UnsentMessage, 'room' | 'to'> {
  names: ReadonlyMap<number, string>
}

export interface Outgoing extends Readers {
  id: string
  message: ChatMessage
  /** Missing while it is being sealed, or its file awaits the server's word. */
  content: Uint8Array | undefined
  statusesSent: number
  snapshotsWaited: number
  /** The latest snapshot of this session that shows nobody but its readers. Its key will seal the message. */
  shownBy: number | undefined
  /** Another leader may have given its readers' numbers to other people. */
  ofEarlierSession: boolean
}

/** Sends each message only if its writer's screen showed everyone who could read it. */
export class ChatOutbox {
  /** Replaced at each change. */
  items: readonly Outgoing[] = []
  readonly #directory: MemberDirectory
  /** The counter of this session's last snapshot. */
  #counter: number | undefined

  constructor(directory: MemberDirectory) {
    this.#directory = directory
  }

  add(id: string, message: ChatMessage, readers: Readers): Outgoing {
    if (this.items.length >= LIMITS.chatOutbox)
      throw new UserError(
        'limit',
        t('{count} of your messages are still waiting to be sent.', { count: LIMITS.chatOutbox }),
      )
    const outgoing: Outgoing = {
      ...readers,
      id,
      message,
      content: undefined,
      statusesSent: 0,
      snapshotsWaited: 0,
      shownBy: undefined,
      ofEarlierSession: this.#counter === undefined,
    }
    this.items = [...this.items, outgoing]
    // A leader's screen is ahead of the last snapshot, so its message may have to wait for the next.
    if (this.#showsOnlyReaders(outgoing)) outgoing.shownBy = this.#counter
    return outgoing
  }

  remove(outgoing: Outgoing): void {
    this.items = this.items.filter((other) => other !== outgoing)
  }

  nextPiece(): ChatPiece | undefined {
    const outgoing = this.items.find(({ content, message }) => content ?? !message.file)
    if (outgoing?.shownBy === undefined || !outgoing.content) return undefined
    const { id, room, to, shownBy, content, message } = outgoing
    const pieces = Math.ceil(content.length / CHAT_PIECE_BYTES)
    const index = outgoing.statusesSent++ % (pieces + RESEND_AFTER_STATUSES)
    if (index >= pieces) return undefined
    const bytes = content.subarray(index * CHAT_PIECE_BYTES, (index + 1) * CHAT_PIECE_BYTES)
    return {
      id,
      room,
      to: to?.member,
      file: message.file && true,
      shownBy,
      index,
      last: index === pieces - 1,
      bytes,
    }
  }

  beginSession(): void {
    this.#counter = undefined
    for (const outgoing of this.items)
      Object.assign(outgoing, { statusesSent: 0, shownBy: undefined, ofEarlierSession: true })
  }

  /** Returns the messages that can no longer go to just their readers. */
  handleSnapshot(counter: number): Outgoing[] {
    const { absentKeyHolders, hasAllNames } = this.#directory
    this.#counter = counter
    return this.items.filter((outgoing) => {
      // Someone who has left holds this snapshot's key, and the writer's screen may not have said so.
      if (absentKeyHolders.count > 0 && (outgoing.ofEarlierSession || outgoing.shownBy !== undefined))
        return false
      if (outgoing.ofEarlierSession && !hasAllNames) return false
      if (this.#showsOnlyReaders(outgoing)) outgoing.shownBy = counter
      const patience = outgoing.to ? SNAPSHOTS_WAITED_FOR_ONE : SNAPSHOTS_WAITED
      return outgoing.shownBy === undefined && ++outgoing.snapshotsWaited >= patience
    })
  }

  #showsOnlyReaders({ room, to, names, ofEarlierSession }: Outgoing): boolean {
    const { rooms, roster } = this.#directory
    const readers = roster.filter((entry) =>
      to ? entry.member === to.member : (room ?? entry.room) === entry.room,
    )
    if (readers.length === 0 || (room !== undefined && rooms.length === 0)) return false
    return readers.every(({ member: reader }) =>
      ofEarlierSession ? names.get(reader) === this.#directory.nameOf(reader) : names.has(reader),
    )
  }
}
