import { bytesToHex, randomBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { BOARD_LIMITS, type BoardPost, compactCopy } from '@sotto/protocol'
import { type MemoryBudget, release, reserve } from '../../common/memory-budget.ts'

/** What a post or an attachment costs beside its own bytes, so that empty ones are not free. */
const OVERHEAD_BYTES = 64

export interface BoardWrite {
  items: Uint8Array[]
  post?: BoardPost
}

const sizeOfPost = ({ body, attachments }: BoardPost): number =>
  OVERHEAD_BYTES + body.length + 34 * attachments.length

/** This node's copy of one poll's bulletin board. All that is on it is sealed, or is a public key. */
export class Board {
  readonly id: Uint8Array
  readonly log = randomBytes(8)
  /** It never has room again, or a leader could have an objection refused and then let the ballots in. */
  full = false
  readonly #posts: BoardPost[] = []
  readonly #postDigests = new Set<string>()
  readonly #attachments = new Map<string, Uint8Array>()
  readonly #budgets: readonly MemoryBudget[]
  #bytes = 0

  /** A board counts against the same memory limits as masks. */
  constructor(id: Uint8Array, budgets: readonly MemoryBudget[]) {
    this.id = new Uint8Array(id)
    this.#budgets = budgets
  }

  get length(): number {
    return this.#posts.length
  }

  attachment(digest: Uint8Array): Uint8Array | undefined {
    return this.#attachments.get(bytesToHex(digest))
  }

  /** At least one post, if there is any. */
  page(from: number, bytes: number): BoardPost[] {
    let space = Math.min(bytes, BOARD_LIMITS.pageBytes)
    const next = this.#posts.slice(from, from + BOARD_LIMITS.postsPerPage)
    return next.filter((post, i) => (space -= sizeOfPost(post)) >= 0 || i === 0)
  }

  /**
   * Stores whatever is new in a write, if that is at most `allowance` bytes. Returns what was stored and its
   * size, or undefined if it was refused.
   */
  add(write: BoardWrite, allowance: number): { stored: BoardWrite; bytes: number } | undefined {
    const items = write.items
      .map((item) => [bytesToHex(sha256(item)), new Uint8Array(item)] as const)
      .filter(([digest]) => !this.#attachments.has(digest))
    const postDigest = write.post && bytesToHex(sha256(write.post.body))
    const post = postDigest && !this.#postDigests.has(postDigest) ? compactCopy(write.post) : undefined
    const itemBytes = items.reduce((sum, [, item]) => sum + OVERHEAD_BYTES + item.length, 0)
    const bytes = itemBytes + (post ? sizeOfPost(post) : 0)
    if (bytes > allowance) return undefined
    this.full ||= this.#bytes + bytes > BOARD_LIMITS.boardBytes || reserve(this.#budgets, bytes) !== undefined
    if (this.full) return undefined

    this.#bytes += bytes
    for (const [digest, item] of items) this.#attachments.set(digest, item)
    if (post) {
      this.#postDigests.add(postDigest!)
      this.#posts.push(post)
    }
    return { stored: { items: items.map(([, item]) => item), post }, bytes }
  }

  close(): void {
    release(this.#budgets, this.#bytes)
    this.#bytes = 0
  }
}
