import {
  type LeaderMessage,
  type MaskKind,
  type MaskRefusal,
  type OfType,
  type ServerMessage,
  type UploadKind,
  RELIN_KEYS_SEAT,
} from '@sotto/protocol'
import type { Cohorts } from './cohorts.ts'
import type { UploadPacer } from './upload-pacer.ts'
import { MaskPlanner } from './mask-planner.ts'
import { type MaskValues, type MaskUpdate, MaskUpload } from './mask-upload.ts'

/** No mask works without the keys, and a mute never waits behind the rooms' far larger upload. */
const BY_URGENCY: readonly UploadKind[] = ['keys', 'live', 'all', 'rooms']
const KEYS_PLAN: MaskUpdate = { roomSlots: 1, values: new Map([[RELIN_KEYS_SEAT, 1]]), disturbs: false }
/** Nobody changes room before so many snapshots have said so: a second in which to stop talking. */
const NOTICE_SNAPSHOTS = 3
/** The last so many of them say that the move is due, so that clients can hold back whoever is speaking. */
const DUE_SNAPSHOTS = 2
const RETRY_SNAPSHOTS = 10

export interface WantedMasks extends Record<MaskKind, MaskValues> {
  seats: number[]
  /** Rooms that are planned but not open. Their masks are uploaded and held ready. */
  draft: MaskValues | undefined
}

export interface MaskReconcilerOptions {
  epoch: number
  cohorts: Cohorts
  /** Whether any epoch is in force. With none, nobody is talking who would need notice of a move. */
  audible: () => boolean
  pacer: () => UploadPacer
  now: () => number
  make: (open: boolean, done: (mask: Uint8Array) => void) => void
  /** Only in a suite whose mixer needs keys. */
  makeKeys?: (done: (keys: Uint8Array) => void) => void
  send: (message: LeaderMessage) => void
}

export type MaskAnswer = OfType<ServerMessage, 'masks-staged' | 'masks-applied' | 'masks-refused'>

/** Brings one epoch's masks at the mixer to what the leader wants, with one update of each kind under way at a time. */
export class MaskReconciler {
  readonly planner: MaskPlanner
  readonly uploads: Partial<Record<UploadKind, MaskUpload>> = {}
  /** Until an update of that kind succeeds, or is no longer wanted. */
  readonly refusals: Partial<Record<UploadKind, MaskRefusal>> = {}
  /** Until the mixer has confirmed the keys that it needs, it can mix nobody in this epoch. */
  lacksKeys: boolean
  readonly #options: MaskReconcilerOptions
  #version = 0
  #outgoing = false
  #snapshots = 0
  #retryAt = 0
  /** When the rooms' upload may take effect. A draft never does. */
  #roomsDueAt = Infinity
  #needsNotice = false

  constructor(options: MaskReconcilerOptions) {
    this.#options = options
    this.lacksKeys = options.makeKeys !== undefined
    this.planner = new MaskPlanner(options.cohorts)
  }

  /** A draft is started only `afterSnapshot`, so that a run of edits makes one upload. */
  reconcile(wanted: WantedMasks, afterSnapshot: boolean): void {
    if (afterSnapshot) this.#snapshots++
    // The notice that a move is due can begin only once its upload is whole.
    if (afterSnapshot && this.#needsNotice && (this.uploads.rooms?.progress ?? 1) < 1)
      this.#roomsDueAt = Math.max(this.#roomsDueAt, this.#snapshots + DUE_SNAPSHOTS)
    this.planner.keepOnly(wanted.seats)
    this.#observe('live', wanted.live)
    this.#observe('all', wanted.all)
    this.#startKeys()
    this.#start('live', wanted.live)
    if (!this.#outgoing) this.#reconcileRooms(wanted, afterSnapshot)
    if (this.planner.roomSlots > 1) this.#start('all', { ...wanted.all, roomSlots: this.planner.roomSlots })
    this.pump()
  }

  /** The next epoch is on its way. Mutes cannot wait for it, but moves can, which saves uploading them twice. */
  retire(): void {
    this.#outgoing = true
    this.#cancel('rooms')
  }

  /** Whether something that people are waiting for is being uploaded. */
  get busy(): boolean {
    return (
      Boolean(this.uploads.live ?? this.uploads.all) ||
      (this.uploads.rooms !== undefined && this.#roomsDueAt < Infinity)
    )
  }

  /** Whether the next snapshot is one of the last before people change rooms. */
  get movesDue(): boolean {
    const upload = this.uploads.rooms
    if (!upload?.update.disturbs) return false
    return upload.committed || (upload.progress === 1 && this.#roomsDueAt - this.#snapshots <= DUE_SNAPSHOTS)
  }

  receive(answer: MaskAnswer): void {
    const { kind } = answer
    const upload = this.uploads[kind]
    if (upload?.id.epoch !== answer.epoch || upload.id.version !== answer.version) return
    if (answer.type === 'masks-staged') return upload.resumeAt(answer.count)
    this.uploads[kind] = undefined
    this.refusals[kind] = answer.type === 'masks-refused' ? answer.reason : undefined
    if (answer.type === 'masks-refused') this.#retryAt = this.#snapshots + RETRY_SNAPSHOTS
    else if (kind === 'keys') this.lacksKeys = false
    else this.planner.applied(kind, upload.delivered, answer.version)
  }

  /** Whether a seat's bit is 1 at the mixer, or may have become so with the answer still on its way. */
  mayBeOpen(kind: 'live' | 'all', seat: number): boolean {
    const upload = this.uploads[kind]
    return (
      this.planner.valueOf(kind, seat) === 1 ||
      (upload?.committed === true && upload.update.values.get(seat) === 1)
    )
  }

  /** If that seat is welcomed again, it is sent masks again. */
  forget(seat: number): void {
    for (const upload of Object.values(this.uploads)) upload?.droppedSeats.add(seat)
  }

  /** After a lost connection. */
  resume(): void {
    for (const upload of Object.values(this.uploads)) if (upload) this.#options.send(upload.begin())
  }

  pump(): void {
    const { pacer, now, send } = this.#options
    for (const kind of BY_URGENCY) {
      const upload = this.uploads[kind]
      if (!upload) continue
      for (let piece; pacer().hasRoom && (piece = upload.nextPiece()); pacer().sent(now())) send(piece)
      const commit = kind !== 'rooms' || this.#snapshots >= this.#roomsDueAt ? upload.commit() : undefined
      if (commit) send(commit)
    }
  }

  #reconcileRooms({ rooms, draft }: WantedMasks, afterSnapshot: boolean): void {
    const closed = this.planner.roomSlots === 1 && rooms.roomSlots === 1
    const target = closed ? draft : rooms
    const under = this.uploads.rooms?.update
    // A draft must also cover everyone.
    const outgrown = closed && [...(target?.values.keys() ?? [])].some((seat) => !under?.values.has(seat))
    if (under?.roomSlots !== target?.roomSlots || outgrown) this.#cancel('rooms')
    this.#observe('rooms', target ?? rooms)

    if (closed || !this.uploads.rooms) this.#roomsDueAt = Infinity
    if (target && (afterSnapshot || !closed)) this.#start('rooms', target)
    const upload = this.uploads.rooms
    if (!upload || closed) return
    this.#needsNotice = upload.update.disturbs && this.#options.audible()
    if (this.#roomsDueAt === Infinity)
      this.#roomsDueAt = this.#snapshots + (this.#needsNotice ? NOTICE_SNAPSHOTS : 0)
  }

  /**
   * An upload for a cohort in which something has changed starts over, so that no wish takes effect after it was
   * withdrawn. It does so even if the mask in question has yet to go: carrying on would show its place in the order.
   */
  #observe(kind: MaskKind, wanted: MaskValues): void {
    const touched = this.planner.observe(kind, wanted, this.#version + 1)
    if (touched.some((seat) => this.uploads[kind]?.update.values.has(seat))) this.#cancel(kind)
  }

  #cancel(kind: MaskKind): void {
    if (!this.uploads[kind]?.committed) this.uploads[kind] = undefined
  }

  #mayStart(kind: UploadKind): boolean {
    return !this.uploads[kind] && !(this.refusals[kind] && this.#snapshots < this.#retryAt)
  }

  #startKeys(): void {
    if (this.lacksKeys && this.#mayStart('keys'))
      this.#upload('keys', KEYS_PLAN, (_, done) => this.#options.makeKeys!(done))
  }

  #start(kind: MaskKind, wanted: MaskValues): void {
    if (!this.#mayStart(kind)) return
    const arrangement = this.planner.plan(kind, wanted, this.#version + 1)
    if (!arrangement) {
      this.refusals[kind] = undefined
      return
    }
    this.#upload(kind, arrangement, this.#options.make)
  }

  #upload(kind: UploadKind, plan: MaskUpdate, make: MaskReconcilerOptions['make']): void {
    const { epoch, send } = this.#options
    const upload = new MaskUpload({ epoch, kind, version: ++this.#version }, plan, make)
    this.uploads[kind] = upload
    send(upload.begin())
  }
}
