import { bytesToHex } from '@noble/curves/utils.js'
import { type Documents, type Part, type Post, type SnapshotNote, toParts } from '@sotto/protocol'
import { postKeyOf, ROOM_POST_BYTES } from '../post-key.ts'
import type { RoomChatKeys } from './room-chat-keys.ts'

/** Turns the meeting's details, its pinned texts and the knocks at rooms into notes that snapshots repeat. */
export class PostPublisher {
  readonly #roomKeys: RoomChatKeys
  /** Documents are replaced and never changed, so a new object means new parts. */
  readonly #parts = new WeakMap<object, Part[]>()

  constructor(roomKeys: RoomChatKeys) {
    this.#roomKeys = roomKeys
  }

  /** Adds the notes, and returns the ids of the posts. */
  addNotes(notes: Map<string, SnapshotNote>, { details, pins = [] }: Documents, knocks: Post[]): number[] {
    const sources: [object, Post][] = [
      ...knocks.map((post): [object, Post] => [post, post]),
      ...(details ? [[details, { ...details, type: 'details' }] as [object, Post]] : []),
      ...pins.map((pin): [object, Post] => [pin, { ...pin, type: 'pin' }]),
    ]
    return sources.flatMap(([source, post]) => {
      const room = 'room' in post ? post.room : undefined
      const key = room === undefined ? undefined : this.#roomKeys.currentKey(room)
      if (room !== undefined && !key) return []
      const parts = this.#parts.get(source) ?? toParts(post, 'id' in post ? post.id : undefined)
      this.#parts.set(source, parts)
      for (const part of parts)
        notes.set(
          `post ${part.id} ${part.index} ${key ? bytesToHex(key) : ''}`,
          key
            ? { type: 'room-post', body: postKeyOf(key).seal(part, ROOM_POST_BYTES) }
            : { type: 'post', part },
        )
      return parts[0]!.id
    })
  }
}
