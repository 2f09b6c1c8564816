import { bytesToHex, equalBytes, hexToBytes, randomBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes } from '@noble/hashes/utils.js'
import {
  FILE_PIECE_BYTES,
  type FileList,
  LIMITS,
  type OfType,
  orUndefined,
  piecesFor,
  sanitizeSingleLine,
  type ServerMessage,
  t,
  UserError,
} from '@sotto/protocol'
import { aead, SEAL_OVERHEAD } from '../../crypto/sealing-key.ts'
import type { SharedFile } from '../../session/member/chat-message.ts'
import type { Readers } from '../../session/member/chat-outbox.ts'
import type { Feature } from '../../session/visit/feature.ts'
import type { FeatureContext } from '../feature-context.ts'

/** A request that has had no answer for this long is sent again. */
const RETRY_MS = 5000
/** Enough to outlast this person's earlier connection, which holds the upload until it times out. */
const MOST_SETBACKS = 600
/** A file that the server has not listed this long after its message is taken to be lost. */
const ARRIVAL_MS = 300_000

/** `no-space` means that the server had no memory for this person's own file. */
export interface FileTransfer {
  state: 'moving' | 'ready' | 'gone' | 'no-space'
  progress: number
}

interface Upload {
  id: Uint8Array
  pieces: Uint8Array[]
  next: number
  /** The answers that asked for no later piece. */
  setbacks: number
  /** Lets its chat message go, or refuses it. */
  decide: (accepted: boolean) => void
}

/**
 * Shares files. A file is sealed under a key of its own, which goes in a chat message. Every member fetches every
 * file that the server lists, once, so what a client fetches never depends on whether it has the key.
 */
export class FilesClient implements Feature {
  readonly routes = { 'file-stored': 'member', files: 'member', 'file-piece': 'member' } as const
  readonly #context: FeatureContext
  #uploads: Upload[] = []
  #listed: FileList = []
  /** By id, the oldest first. A file that has been dropped stays as `undefined`, and is never fetched again. */
  readonly #held = new Map<string, { count: number; pieces: Uint8Array[] } | undefined>()
  readonly #refused = new Set<string>()
  /** When the outstanding requests were sent. */
  #sentAt: { put?: number; get?: number } = {}

  constructor(context: FeatureContext) {
    this.#context = context
  }

  /** By id, for each file in the chat. */
  get view(): Record<string, FileTransfer> {
    const { member, date } = this.#context
    return Object.fromEntries(
      member.chat.messages.flatMap(({ file, date: sent }) =>
        file ? [[file.id, this.#transferOf(file.id, date() - sent)]] : [],
      ),
    )
  }

  share(author: number, fileName: string, content: Uint8Array, readers: Readers): void {
    const [name, size] = [sanitizeSingleLine(fileName), content.length]
    checkFileSize(size)
    if (!name || name.length > LIMITS.fileNameLength)
      throw new UserError(
        'limit',
        t('A file’s name has 1 to {most} characters.', { most: LIMITS.fileNameLength }),
      )
    if (readers.to)
      throw new UserError('invalid', t('A file goes to everyone or to a room, and not to one person.'))
    const count = piecesFor(size + SEAL_OVERHEAD)
    const padded = new Uint8Array(count * FILE_PIECE_BYTES - SEAL_OVERHEAD)
    padded.set(content)
    const key = randomBytes(32)
    const sealed = aead(key).encrypt(padded)
    const id = sha256(sealed)
    const decide = this.#context.member.chat.announceFile(author, { name, size, id, key }, readers)
    const pieces = Array.from({ length: count }, (_, i) =>
      sealed.subarray(i * FILE_PIECE_BYTES, (i + 1) * FILE_PIECE_BYTES),
    )
    this.#held.set(bytesToHex(id), { count, pieces })
    this.#uploads.push({ id, pieces, next: 0, setbacks: 0, decide })
  }

  open({ id, key, size }: SharedFile): Uint8Array {
    const held = this.#held.get(id)
    if (!held || held.pieces.length < held.count)
      throw new UserError('state', t('This file has not arrived.'))
    const sealed = concatBytes(...held.pieces)
    // Every reader has the key, so only the hash shows that the file is its sender's.
    const isGenuine = equalBytes(sha256(sealed), hexToBytes(id))
    const padded = isGenuine ? orUndefined(() => aead(hexToBytes(key)).decrypt(sealed)) : undefined
    if (!padded) throw new UserError('invalid', t('This file was changed on its way. Ask for it again.'))
    return padded.subarray(0, size)
  }

  receive(message: OfType<ServerMessage, keyof FilesClient['routes']>): boolean {
    if (message.type === 'file-stored') this.#handleStored(message)
    else if (message.type === 'file-piece') this.#handlePiece(message)
    else if (!this.#handleList(message.files)) return false
    this.#sendRequests()
    return true
  }

  afterSnapshot(): void {
    this.#sendRequests()
  }

  disconnect(): void {
    this.#sentAt = {}
    this.#listed = []
  }

  #handleStored({ id, next }: OfType<ServerMessage, 'file-stored'>): void {
    const [upload] = this.#uploads
    if (!upload || !equalBytes(id, upload.id) || this.#sentAt.put === undefined) return
    this.#sentAt.put = undefined
    const goesOn = next !== undefined && (next > upload.next || ++upload.setbacks < MOST_SETBACKS)
    upload.decide(goesOn)
    if (!goesOn) this.#refused.add(bytesToHex(id))
    upload.next = goesOn ? next : Infinity
    if (upload.next >= upload.pieces.length) this.#uploads.shift()
  }

  #handlePiece({ id, index, piece }: OfType<ServerMessage, 'file-piece'>): void {
    const wanted = this.#wanted
    if (!wanted || !equalBytes(id, wanted.id) || index !== wanted.index) return
    this.#held.get(bytesToHex(id))!.pieces.push(piece.slice())
    this.#sentAt.get = undefined
  }

  #handleList(files: FileList): boolean {
    const bytesOf = (pieces: number): number => pieces * FILE_PIECE_BYTES
    if (files.reduce((sum, { pieces }) => sum + bytesOf(pieces), 0) > LIMITS.meetingFileBytes) return false
    this.#listed = files
    const listed = new Map(files.map(({ id, pieces }) => [bytesToHex(id), pieces]))
    for (const [id, count] of listed) if (!this.#held.has(id)) this.#held.set(id, { count, pieces: [] })
    // The choice of what to drop must not depend on keys either, since a server could list a file again.
    let kept = 0
    for (const [id, held] of [...this.#held].reverse()) {
      if (held && !listed.has(id) && (kept += bytesOf(held.count)) > LIMITS.keptFileBytes)
        this.#held.set(id, undefined)
    }
    return true
  }

  /** The next piece of the oldest listed file that is not complete. */
  get #wanted(): { id: Uint8Array; index: number } | undefined {
    for (const { id } of this.#listed) {
      const held = this.#held.get(bytesToHex(id))
      if (held && held.pieces.length < held.count) return { id, index: held.pieces.length }
    }
    return undefined
  }

  #sendRequests(): void {
    const { send, now } = this.#context
    const isFree = (kind: 'put' | 'get'): boolean => now() - (this.#sentAt[kind] ?? -Infinity) > RETRY_MS
    const [[upload], wanted] = [this.#uploads, this.#wanted]
    if (upload && isFree('put')) {
      const { id, pieces, next: index } = upload
      send({ type: 'file-put', id, pieces: pieces.length, index, piece: pieces[index]! })
      this.#sentAt.put = now()
    }
    if (wanted && isFree('get')) {
      send({ type: 'file-get', ...wanted })
      this.#sentAt.get = now()
    }
  }

  #transferOf(id: string, ageMs: number): FileTransfer {
    if (this.#refused.has(id)) return { state: 'no-space', progress: 0 }
    const upload = this.#uploads.find((one) => bytesToHex(one.id) === id)
    if (upload) return { state: 'moving', progress: upload.next / upload.pieces.length }
    const held = this.#held.get(id)
    const progress = held ? held.pieces.length / held.count : 0
    const isListed = this.#listed.some((one) => bytesToHex(one.id) === id)
    const isComing = this.#held.has(id) ? held && (isListed || ageMs < ARRIVAL_MS) : ageMs < ARRIVAL_MS
    return { state: progress === 1 ? 'ready' : isComing ? 'moving' : 'gone', progress }
  }
}

export function checkFileSize(bytes: number): void {
  if (bytes > LIMITS.fileBytes)
    throw new UserError(
      'limit',
      t('A file can have at most {most} MB.', { most: LIMITS.fileBytes / 2 ** 20 }),
    )
}
