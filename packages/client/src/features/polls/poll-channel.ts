import { concatBytes } from '@noble/curves/utils.js'
import {
  BOARD_LIMITS,
  type BoardPost,
  LIMITS,
  pack,
  PollNotice,
  PollPost,
  POLL_LIMITS,
} from '@sotto/protocol'
import { z } from 'zod'
import { digestOf } from '../../crypto/digest.ts'
import { SEAL_OVERHEAD, SealingKey } from '../../crypto/sealing-key.ts'

const PADDING_BYTES = SEAL_OVERHEAD + 4
/** No post is smaller, so the size of a sum says nothing of the question. */
const SMALL_POST_BYTES = 768
/** Every secret ballot is padded to the size of the largest: 32 candidates for 32 seats, with 8 trustees needed. */
export const BALLOT_BYTES = 11_520
/** A UTF-16 unit takes at most three bytes. */
const NOTICE_BYTES = {
  fixed:
    2560 + 3 * (POLL_LIMITS.questionLength + POLL_LIMITS.candidates.most * POLL_LIMITS.optionLength) + 2048,
  perBallot: 96 + 2 * 3 * LIMITS.nameLength,
}

/** Hides one poll's posts from the server. Every member has the key, so each post is also signed. */
export class PollChannel {
  /** The server's name for the poll. Members who were given another id or key read another board. */
  readonly board: Uint8Array
  readonly #key: SealingKey

  constructor(id: Uint8Array, key: Uint8Array) {
    this.board = digestOf('poll board', id, key).slice(0, 16)
    this.#key = new SealingKey(key, 'poll channel key', id)
  }

  /** The attachments' hashes travel beside the sealed body, where the server can check them. */
  seal({ attachments, ...post }: PollPost): Uint8Array {
    const least = post.type === 'ballot' && attachments.length > 0 ? BALLOT_BYTES : SMALL_POST_BYTES
    return this.#key.seal(post, Math.max(least, pack(post).length + PADDING_BYTES))
  }

  open({ body, attachments }: BoardPost): PollPost | undefined {
    const post = this.#key.open(z.looseObject({}), body)
    return post && PollPost.safeParse({ ...post, attachments }).data
  }

  /** In pieces that fit attachments. Their number depends only on the length of the roll. */
  sealNotice(notice: PollNotice): Uint8Array[] {
    const { attachmentBytes } = BOARD_LIMITS
    const length = Math.ceil(
      (NOTICE_BYTES.fixed + NOTICE_BYTES.perBallot * notice.roll.length) / attachmentBytes,
    )
    const sealed = this.#key.seal(notice, length * attachmentBytes)
    return Array.from({ length }, (_, i) => sealed.subarray(i * attachmentBytes, (i + 1) * attachmentBytes))
  }

  openNotice(pieces: readonly Uint8Array[]): PollNotice | undefined {
    return this.#key.open(PollNotice, concatBytes(...pieces))
  }
}
