import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import {
  BOARD_LIMITS,
  type BoardPost,
  type ClientMessage,
  type OfType,
  type ServerMessage,
} from '@sotto/protocol'

/** Bursts of about this size share a slow link with the sound, and leave no gap in it. */
const BURST_BYTES = 12_800
/** A reply may take this much longer than the quickest one before less is asked for at a time. */
const TARGET_QUEUE_MS = 20

export type BoardReply = OfType<
  ServerMessage,
  'board-page' | 'board-written' | 'board-fetched' | 'board-missing'
>

interface Upload {
  /** Names the post whoever has sealed it, so that one which is on the board already is not sent again. */
  key: string
  body: Uint8Array
  attachments: readonly Uint8Array[]
}

export interface BoardClientOptions {
  send: (message: ClientMessage) => void
  now: () => number
  /** Returns the post's key, if it is authentic. A post may come more than once. */
  receive: (post: BoardPost) => string | undefined
}

/** Reads one bulletin board, and keeps this member's posts on it through reconnections and server restarts. */
export class BoardClient {
  /** Whether every post has been read, by the server's last word. */
  caughtUp = false
  full = false
  /** The server's name for the copy of the board that is being read. */
  log: Uint8Array | undefined
  /** The server has no such board. */
  missing = false
  readonly #board: Uint8Array
  readonly #options: BoardClientOptions
  #next = 0
  #uploads: Upload[] = []
  /** The keys of the posts that this log is known to have, and how many of each upload's attachments it has. */
  readonly #posted = new Set<string>()
  readonly #attached = new Map<Upload, number>()
  readonly #attachments = new Map<string, Uint8Array>()
  readonly #wanted = new Map<string, Uint8Array>()
  /** The requests that await a reply. One that is `deferred` is tried again at the next `resume`. */
  #reading: { at: number; timed: boolean } | 'deferred' | undefined = 'deferred'
  #writing: { upload: Upload; items: number } | 'deferred' | undefined = 'deferred'
  #fetching: { at: number; count: number } | 'deferred' | undefined = 'deferred'
  #window = BURST_BYTES
  #quickestMs = Infinity

  constructor(board: Uint8Array, options: BoardClientOptions) {
    this.#board = board
    this.#options = options
  }

  /** Call periodically while this member is admitted. */
  resume(): void {
    if (this.#reading === 'deferred') this.#reading = undefined
    if (this.#writing === 'deferred') this.#writing = undefined
    if (this.#fetching === 'deferred') this.#fetching = undefined
    this.#sendRequests()
  }

  disconnect(): void {
    this.#reading = this.#writing = this.#fetching = 'deferred'
    this.caughtUp = false
  }

  /** An `urgent` post goes before the others, which the server may be refusing. */
  post(upload: Upload, urgent = false): void {
    if (this.#uploads.some(({ key }) => key === upload.key)) return
    for (const item of upload.attachments) this.#keep(item)
    this.#uploads = urgent ? [upload, ...this.#uploads] : [...this.#uploads, upload]
    this.#sendRequests()
  }

  /** Undefined until all of them have been fetched. */
  attachments(digests: readonly Uint8Array[]): Uint8Array[] | undefined {
    const keys = digests.map((digest) => bytesToHex(digest))
    for (const [i, key] of keys.entries()) if (!this.#attachments.has(key)) this.#wanted.set(key, digests[i]!)
    this.#sendRequests()
    return keys.every((key) => this.#attachments.has(key))
      ? keys.map((key) => this.#attachments.get(key)!)
      : undefined
  }

  receive(reply: BoardReply): void {
    this.missing = reply.type === 'board-missing'
    if (reply.type === 'board-missing') this.disconnect()
    else if (reply.type === 'board-page') this.#receivePage(reply)
    else if (reply.type === 'board-written') this.#receiveAck(reply.accepted)
    else this.#receiveItems(reply.items)
    this.#sendRequests()
  }

  #receivePage({ log, posts, more, full }: OfType<BoardReply, 'board-page'>): void {
    if (typeof this.#reading !== 'object') return
    if (this.#reading.timed) this.#adaptWindow(this.#reading.at)
    if (!this.log || !equalBytes(log, this.log)) {
      this.log = log
      this.#next = 0
      this.#posted.clear()
      this.#attached.clear()
    }
    this.#next += posts.length
    this.caughtUp = !more
    this.full = full
    for (const post of posts) this.#posted.add(this.#options.receive(post) ?? '')
    this.#reading = undefined
  }

  #receiveAck(accepted: boolean): void {
    if (typeof this.#writing !== 'object') return
    const { upload, items } = this.#writing
    this.#writing = accepted ? undefined : 'deferred'
    if (accepted) this.#attached.set(upload, items)
    if (accepted && items === upload.attachments.length + 1) this.#posted.add(upload.key)
  }

  #receiveItems(items: readonly Uint8Array[]): void {
    if (typeof this.#fetching !== 'object') return
    const { at, count } = this.#fetching
    const before = this.#wanted.size
    for (const item of items) this.#keep(item, true)
    this.#adaptWindow(at)
    this.#fetching = before - this.#wanted.size < count ? 'deferred' : undefined
  }

  #keep(item: Uint8Array, onlyIfWanted = false): void {
    const key = bytesToHex(sha256(item))
    if (this.#wanted.delete(key) || !onlyIfWanted) this.#attachments.set(key, item)
  }

  /** Asks for more at a time while that builds no queue on the link, and for less when it does. */
  #adaptWindow(sentAt: number): void {
    const tookMs = this.#options.now() - sentAt
    this.#quickestMs = Math.min(this.#quickestMs, tookMs)
    const window = this.#window * (tookMs <= this.#quickestMs + TARGET_QUEUE_MS ? 1.25 : 0.7)
    this.#window = Math.round(Math.min(BOARD_LIMITS.pageBytes, Math.max(BURST_BYTES, window)))
  }

  #sendRequests(): void {
    const { send, now } = this.#options
    const board = this.#board
    if (!this.#reading) {
      this.#reading = { at: now(), timed: !this.caughtUp }
      send({
        type: 'board-read',
        board,
        log: this.log,
        from: this.#next,
        bytes: this.#window,
        wait: this.caughtUp,
      })
    }
    if (!this.#fetching && this.#wanted.size > 0) {
      const most = Math.min(
        BOARD_LIMITS.attachmentsPerMessage,
        Math.ceil(this.#window / BOARD_LIMITS.attachmentBytes) + 1,
      )
      const digests = [...this.#wanted.values()].slice(0, most)
      this.#fetching = { at: now(), count: digests.length }
      send({ type: 'board-fetch', board, digests })
    }
    const upload = !this.#writing && this.log && this.#uploads.find(({ key }) => !this.#posted.has(key))
    if (upload) this.#write(upload)
  }

  /** The attachments go first, a few at a time. The post counts as one more item. */
  #write(upload: Upload): void {
    const { attachments, body } = upload
    const from = (this.#attached.get(upload) ?? 0) % (attachments.length + 1)
    let space = BURST_BYTES
    const items = attachments
      .slice(from, from + BOARD_LIMITS.attachmentsPerMessage)
      .filter(({ length }) => (space -= length) >= 0)
    const post = items.length > 0 ? undefined : { body, attachments: attachments.map((item) => sha256(item)) }
    this.#writing = { upload, items: from + (items.length || 1) }
    this.#options.send({ type: 'board-write', board: this.#board, items, post })
  }
}
