import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import { BOARD_LIMITS, type ClientMessage, type OfType } from '@sotto/protocol'
import type { MessageDrop } from '../../common/server-stats.ts'
import type { Feature, FeatureContext, MeetingFeature } from '../../meeting/feature.ts'
import type { Seat } from '../../meeting/seat-table.ts'
import { Board } from './board.ts'
import { BoardReplicator, ReplicationMessage } from './board-replicator.ts'
import { type Reply, ReplyQueue } from '../reply-queue.ts'

/** What every seat may write without the leader's leave, so that a leader cannot stop an objection. */
const FREE_BYTES = 4096
/** The share of a client's message rate that its requests to boards may use. */
const RATE_SHARE = 0.4

interface OpenBoard {
  board: Board
  replicator: BoardReplicator
  /** The bytes that each seat may still write. */
  allowances: WeakMap<Seat, number>
}

type Request<Type extends ClientMessage['type']> = OfType<ClientMessage, Type>

export const polls: Feature = { attach: (meeting) => new BoardServer(meeting) }

/** The server's part in one meeting's polls. It keeps their bulletin boards, and takes no part in a count. */
class BoardServer implements MeetingFeature {
  readonly name = 'polls'
  readonly #meeting: FeatureContext
  /** By id, the oldest first. */
  readonly #boards = new Map<string, OpenBoard>()
  readonly #replies: ReplyQueue

  readonly commands: MeetingFeature['commands'] = {
    'board-allow': ({ seat: number, board, bytes }) => {
      const seat = this.#meeting.seats.get(number)
      if (!seat?.admitted) return 'gone'
      const { allowances } = this.#boards.get(bytesToHex(board)) ?? this.#open(board)
      return void allowances.set(seat, Math.max(allowances.get(seat) ?? 0, bytes + FREE_BYTES))
    },
  }

  readonly messages: MeetingFeature['messages'] = {
    'board-read': (request, seat) => this.#handle(request, seat, (open) => read(open, request)),
    'board-write': (request, seat) => this.#handle(request, seat, (open) => write(open, request, seat)),
    'board-fetch': (request, seat) => this.#handle(request, seat, (open) => fetchItems(open, request)),
  }

  constructor(meeting: FeatureContext) {
    this.#meeting = meeting
    this.#replies = new ReplyQueue(RATE_SHARE * meeting.limits.messagesPerSecond)
  }

  get deadline(): number | undefined {
    return this.#replies.deadline
  }

  advance(now: number): void {
    this.#replies.advance(now)
  }

  onSnapshotRequest(): void {
    for (const { replicator } of this.#boards.values()) replicator.announceLength()
  }

  receiveFromNode(_node: number, unchecked: unknown): MessageDrop | void {
    const message = ReplicationMessage.safeParse(unchecked).data
    if (!message) return 'malformed'
    this.#boards.get(bytesToHex(message.board))?.replicator.receive(message)
    if (message.type === 'write') this.#replies.wake()
  }

  removeSeat(seat: number): void {
    this.#replies.removeSeat(seat)
  }

  close(): void {
    for (const { board } of this.#boards.values()) board.close()
  }

  #open(id: Uint8Array): OpenBoard {
    for (const [key, { board }] of [...this.#boards].slice(0, 1 - BOARD_LIMITS.boards)) {
      board.close()
      this.#boards.delete(key)
      this.#replies.wake()
    }
    const board = new Board(id, this.#meeting.sharedBudgets)
    const replicator = new BoardReplicator(board, (message) =>
      this.#meeting.cluster?.sendToFeature(this.name, message),
    )
    const open = { board, replicator, allowances: new WeakMap() }
    this.#boards.set(bytesToHex(id), open)
    return open
  }

  /** `accept` carries the request out, and returns the function that will make its reply. */
  #handle(
    { type, board }: Request<'board-read' | 'board-write' | 'board-fetch'>,
    seat: Seat,
    accept: (open: OpenBoard) => Reply,
  ): MessageDrop | void {
    if (!seat.admitted) return 'forbidden'
    const key = bytesToHex(board)
    const open = this.#boards.get(key)
    if (!open) return seat.send({ type: 'board-missing', board })
    const reply = accept(open)
    this.#replies.add(seat, `${type} ${key}`, () =>
      this.#boards.get(key) === open ? reply() : { type: 'board-missing', board },
    )
  }
}

function read({ board }: OpenBoard, { log, from, bytes, wait }: Request<'board-read'>): Reply {
  const isSameLog = log !== undefined && equalBytes(log, board.log)
  const [start, wasFull] = [isSameLog ? from : 0, board.full]
  return () => {
    if (wait && isSameLog && start >= board.length && board.full === wasFull) return undefined
    const posts = board.page(start, bytes)
    const more = start + posts.length < board.length
    return { type: 'board-page', board: board.id, log: board.log, posts, more, full: board.full }
  }
}

function write(open: OpenBoard, { items, post }: Request<'board-write'>, seat: Seat): Reply {
  const { board, replicator, allowances } = open
  const allowance = allowances.get(seat) ?? FREE_BYTES
  // Readers take a post as proof that its attachments can be fetched.
  const isWhole = post?.attachments.every((digest) => board.attachment(digest)) ?? true
  const added = isWhole
    ? board.add({ items, post: post && { ...post, seat: seat.number } }, allowance)
    : undefined
  if (added?.bytes) {
    allowances.set(seat, allowance - added.bytes)
    replicator.publish(added.stored)
  }
  return () => ({ type: 'board-written', board: board.id, accepted: added !== undefined })
}

function fetchItems({ board }: OpenBoard, { digests }: Request<'board-fetch'>): Reply {
  const items = digests.flatMap((digest) => board.attachment(digest) ?? [])
  return () => ({ type: 'board-fetched', board: board.id, items })
}
