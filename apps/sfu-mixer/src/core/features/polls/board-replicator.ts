import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import { AttachmentBatch, BoardId, BoardPost, LogId, message, u32 } from '@sotto/protocol'
import { z } from 'zod'
import type { Board, BoardWrite } from './board.ts'

/** How many writes a node sends again for one request. */
const RESEND_WRITES = 64

/** `log` names the copy on which the writes were first made, and `index` counts them. */
const position = { board: BoardId, log: LogId, index: u32 }
export const ReplicationMessage = z.discriminatedUnion('type', [
  message('write', { ...position, items: AttachmentBatch, post: BoardPost.optional() }),
  message('length', position),
  message('resend', position),
])
type ReplicationMessage = z.infer<typeof ReplicationMessage>

/** Passes one board's writes between the nodes of a cluster. A node that has missed some asks for them. */
export class BoardReplicator {
  readonly #board: Board
  readonly #send: (message: ReplicationMessage) => void
  readonly #local: BoardWrite[] = []
  /** How many writes have been received from each other log. */
  readonly #received = new Map<string, number>()

  constructor(board: Board, send: (message: ReplicationMessage) => void) {
    this.#board = board
    this.#send = send
  }

  publish(write: BoardWrite): void {
    this.#sendWrite(this.#local.push(write) - 1)
  }

  announceLength(): void {
    const { id: board, log } = this.#board
    if (this.#local.length > 0) this.#send({ type: 'length', board, log, index: this.#local.length })
  }

  receive(message: ReplicationMessage): void {
    const { board, log, index } = message
    const next = this.#received.get(bytesToHex(log)) ?? 0
    if (message.type === 'write' && index === next) {
      this.#board.add({ items: message.items, post: message.post }, Infinity)
      this.#received.set(bytesToHex(log), next + 1)
    }
    if (message.type === 'length' && index > next) this.#send({ type: 'resend', board, log, index: next })
    if (message.type === 'resend' && equalBytes(log, this.#board.log))
      for (let i = index; i < Math.min(this.#local.length, index + RESEND_WRITES); i++) this.#sendWrite(i)
  }

  #sendWrite(index: number): void {
    const { id: board, log } = this.#board
    this.#send({ type: 'write', board, log, index, ...this.#local[index]! })
  }
}
