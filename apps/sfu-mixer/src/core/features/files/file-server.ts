import { bytesToHex } from '@noble/curves/utils.js'
import {
  type ClientMessage,
  FileList,
  FilePiece,
  LIMITS,
  message,
  type OfType,
  type ServerMessage,
} from '@sotto/protocol'
import { z } from 'zod'
import type { MessageDrop } from '../../common/server-stats.ts'
import type { Feature, FeatureContext, MeetingFeature } from '../../meeting/feature.ts'
import type { Seat } from '../../meeting/seat-table.ts'
import { ReplyQueue } from '../reply-queue.ts'
import { FileStore } from './file-store.ts'

/** The share of a client's message rate that files may use. */
const RATE_SHARE = 0.35
const LIFETIME_MS = 60_000 * LIMITS.fileMinutes
/** For an upload that has stalled, and for a file that its node no longer lists. */
const ABANDONED_MS = 30_000

const NodeMessage = z.discriminatedUnion('type', [
  message('files', { files: FileList }),
  FilePiece.omit({ piece: true }).extend({ type: z.literal('file-get') }),
  FilePiece,
])
type NodeMessage = z.infer<typeof NodeMessage>

export const files: Feature = { attach: (meeting) => new FileServer(meeting) }

/** Holds a meeting's sealed files in memory. In a cluster, a node fetches a piece when a member first asks for it. */
class FileServer implements MeetingFeature {
  readonly name = 'files'
  readonly #meeting: FeatureContext
  readonly #store: FileStore
  readonly #replies: ReplyQueue
  /** The list that each seat was last sent. */
  readonly #listed = new WeakMap<Seat, string>()
  /** The pieces that other nodes have been asked for since the last snapshot request. */
  readonly #requested = new Set<string>()
  #now = 0

  readonly commands = {}
  readonly messages: MeetingFeature['messages'] = {
    'file-put': (request, seat) => {
      if (!seat.admitted) return 'forbidden'
      const reply = { type: 'file-stored', id: request.id.slice(), next: this.#put(request, seat) } as const
      return this.#replies.add(seat, request.type, () => reply)
    },
    'file-get': ({ type, id, index }, seat) =>
      seat.admitted ? this.#replies.add(seat, type, () => this.#get(id, index)) : 'forbidden',
  }

  constructor(meeting: FeatureContext) {
    this.#meeting = meeting
    this.#store = new FileStore(meeting.fileBudgets)
    this.#replies = new ReplyQueue(RATE_SHARE * meeting.limits.messagesPerSecond)
  }

  get deadline(): number | undefined {
    return this.#replies.deadline
  }

  advance(now: number): void {
    this.#now = now
    this.#replies.advance(now)
  }

  onSnapshotRequest(): void {
    this.#store.remove(({ expiresAt }) => expiresAt < this.#now)
    const [all, own] = [this.#store.list(), this.#store.list(({ owner }) => owner !== undefined)]
    if (own.length > 0) this.#toNodes({ type: 'files', files: own })
    if (this.#requested.size > 0) this.#replies.wake()
    this.#requested.clear()
    const ids = all.map(({ id }) => bytesToHex(id)).join()
    for (const seat of this.#meeting.seats.values()) {
      if (!seat.admitted || (this.#listed.get(seat) ?? '') === ids) continue
      this.#listed.set(seat, ids)
      seat.send({ type: 'files', files: all })
    }
  }

  receiveFromNode(_node: number, unchecked: unknown): MessageDrop | void {
    const received = NodeMessage.safeParse(unchecked).data
    if (!received) return 'malformed'
    if (received.type === 'files') return this.#addRemote(received.files)
    const { id, index } = received
    const file = this.#store.find(id)
    if (!file || index >= file.count) return 'gone'
    if (received.type === 'file-piece' && file.owner === undefined) {
      file.pieces[index] ??= received.piece.slice()
      this.#replies.wake()
    } else if (received.type === 'file-get' && file.owner !== undefined && file.pieces[index])
      this.#toNodes({ type: 'file-piece', id, index, piece: file.pieces[index] })
  }

  removeSeat(seat: number): void {
    this.#replies.removeSeat(seat)
    this.#store.remove(({ uploader }) => uploader === seat)
  }

  close(): void {
    this.#store.remove(() => true)
  }

  /** Returns the index of the piece that is needed next. A seat uploads one file at a time. */
  #put({ id, pieces, index, piece }: OfType<ClientMessage, 'file-put'>, seat: Seat): number | undefined {
    const known = this.#store.find(id)
    if (known && known.uploader === undefined) return known.count
    // Its readers know its id, and must not take it over. Its own sender waits until their earlier seat has gone.
    if (known && known.uploader !== seat.number) return 0
    this.#store.remove((other) => other !== known && other.uploader === seat.number)
    const file = this.#store.find(id) ?? this.#store.add(id, pieces, seat.number, this.#now + ABANDONED_MS)
    if (!file || index !== file.pieces.length) return file?.pieces.length
    const isComplete = file.pieces.push(piece.slice()) === file.count
    file.expiresAt = this.#now + (isComplete ? LIFETIME_MS : ABANDONED_MS)
    if (isComplete) file.uploader = undefined
    return file.pieces.length
  }

  #get(id: Uint8Array, index: number): ServerMessage | undefined {
    const file = this.#store.find(id)
    if (!file || file.uploader !== undefined || index >= file.count) return undefined
    const [piece, key] = [file.pieces[index], `${bytesToHex(id)} ${index}`]
    if (piece) return { type: 'file-piece', id, index, piece }
    if (!this.#requested.has(key)) this.#toNodes({ type: 'file-get', id, index })
    this.#requested.add(key)
    return undefined
  }

  #addRemote(listed: FileList): void {
    const expiresAt = this.#now + ABANDONED_MS
    for (const { id, pieces } of listed) {
      const file = this.#store.find(id) ?? this.#store.add(id, pieces, undefined, expiresAt)
      if (file && file.owner === undefined) file.expiresAt = expiresAt
    }
  }

  #toNodes(sent: NodeMessage): void {
    this.#meeting.cluster?.sendToFeature(this.name, sent)
  }
}
