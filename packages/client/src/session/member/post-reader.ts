import { Part, PartJoiner, Post, type Snapshot } from '@sotto/protocol'
import { postKeyOf } from '../post-key.ts'

/** Collects the posts that are up, and that this member can read. */
export class PostReader {
  readonly #joiner = new PartJoiner()
  #posts = new Map<number, Post | undefined>()
  #details: Extract<Post, { type: 'details' }> | undefined

  /** The last that came whole, so that a title does not vanish while a new agenda is on its way. */
  get details(): Extract<Post, { type: 'details' }> | undefined {
    return this.#details
  }

  /** In the leader's order. */
  ofType<Type extends Post['type']>(type: Type): Extract<Post, { type: Type }>[] {
    return [...this.#posts.values()].filter(
      (post): post is Extract<Post, { type: Type }> => post?.type === type,
    )
  }

  handleSnapshot({ posts = [], notes }: Snapshot, roomKeys: readonly Uint8Array[]): void {
    this.#posts = new Map(posts.map((id) => [id, this.#posts.get(id)]))
    if (!posts.some((id) => !this.#posts.get(id))) return
    for (const note of notes) {
      const part =
        note.type === 'room-post'
          ? roomKeys.map((key) => postKeyOf(key).open(Part, note.body)).find(Boolean)
          : note.type === 'post' && note.part
      if (!part || !this.#posts.has(part.id) || this.#posts.get(part.id)) continue
      const post = this.#joiner.add(Post, part)
      this.#posts.set(part.id, post)
      if (post?.type === 'details') this.#details = post
    }
  }
}
