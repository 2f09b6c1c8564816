import {
  type LeaderMessage,
  type MaskKind,
  type MaskRefusal,
  type OfType,
  RELIN_KEYS_SEAT,
  type ServerMessage,
  type UploadKind,
} from '@sotto/protocol'
import type { Cohorts } from './cohorts.ts'
import { MaskPlanner } from './mask-planner.ts'
import { type MakeMask, type MaskUpdate, MaskUpload, type MaskValues } from './mask-upload.ts'
import type { UploadPacer } from './upload-pacer.ts'

/** No mask works without the relinearisation keys, and a mute must not wait behind the large `rooms`. */
const BY_URGENCY: readonly UploadKind[] = ['keys', 'live', 'all', 'rooms']
const KEYS_UPDATE: MaskUpdate = { roomSlots: 1, values: new Map([[RELIN_KEYS_SEAT, 1]]), disturbs: false }
/** A move is announced in this many snapshots first, which gives people a second to stop talking. */
const NOTICE_SNAPSHOTS = 3
/** The last of those say that the move is due, so that clients can hold back whoever is speaking. */
const DUE_SNAPSHOTS = 2
const RETRY_SNAPSHOTS = 10

export interface WantedMasks extends Record<MaskKind, MaskValues> {
  seats: number[]
  /** Rooms that are planned but not open. Their masks are uploaded and held ready. */
  draft: MaskValues | undefined
}

interface MaskReconcilerOptions {
  epoch: number
  cohorts: Cohorts
  /** Whether any epoch is in force. With none, nobody is talking who would need notice of a move. */
  audible: () => boolean
  pacer: () => UploadPacer
  now: () => number
  make: MakeMask
  needsKeys: boolean
  send: (message: LeaderMessage) => void
}

export type MaskAnswer = OfType<ServerMessage, 'masks-staged' | 'masks-applied' | 'masks-refused'>

/**
 * Uploads masks until the mixer holds what the leader wants for one epoch. One update of each kind is under
 * way at a time. The kinds are `live` (not muted), `rooms`, and `all` (heard in every room).
 */
export class MaskReconciler {
  readonly planner: MaskPlanner
  readonly uploads: Partial<Record<UploadKind, MaskUpload>> = {}
  /** A refusal stays until an update of that kind succeeds, or is no longer wanted. */
  readonly refusals: Partial<Record<UploadKind, MaskRefusal>> = {}
  /** Until the mixer has confirmed the keys that it needs, it can mix nobody in this epoch. */
  lacksKeys: boolean
  readonly #options: MaskReconcilerOptions
  #version = 0
  #retired = false
  #snapshots = 0
  #retryAt = 0
  /** The count of snapshots at which the rooms' upload may be committed. A draft never is. */
  #roomsDueAt = Infinity
  #needsNotice = false

  constructor(options: MaskReconcilerOptions) {
    this.#options = options
    this.lacksKeys = options.needsKeys
    this.planner = new MaskPlanner(options.cohorts)
  }

  /** A draft is started only `afterSnapshot`, so that several quick edits make one upload. */
  reconcile(wanted: WantedMasks, afterSnapshot: boolean): void {
    if (afterSnapshot) this.#snapshots++
    // The notice that a move is due can begin only once its upload is complete.
    if (afterSnapshot && this.#needsNotice && (this.uploads.rooms?.progress ?? 1) < 1)
      this.#roomsDueAt = Math.max(this.#roomsDueAt, this.#snapshots + DUE_SNAPSHOTS)
    this.planner.keepOnly(wanted.seats)
    this.#observe('live', wanted.live)
    this.#observe('all', wanted.all)
    if (this.lacksKeys) this.#start('keys', KEYS_UPDATE)
    this.#start('live', wanted.live)
    if (!this.#retired) this.#reconcileRooms(wanted, afterSnapshot)
    if (this.planner.roomSlots > 1) this.#start('all', { ...wanted.all, roomSlots: this.planner.roomSlots })
    this.pump()
  }

  /** Call when the next epoch is on its way. Moves wait for it, which saves an upload. Mutes cannot wait. */
  retire(): void {
    this.#retired = true
    this.#cancel('rooms')
  }

  /** Whether something that people are waiting for is being uploaded. */
  get busy(): boolean {
    const { live, all, rooms } = this.uploads
    return Boolean(live ?? all) || (rooms !== undefined && this.#roomsDueAt < Infinity)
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

  /** Whether a seat's bit is 1 at the mixer, or may have become 1 with the confirmation still on its way. */
  mayBeOpen(kind: 'live' | 'all', seat: number): boolean {
    const upload = this.uploads[kind]
    const opening = upload?.committed === true && upload.update.values.get(seat) === 1
    return opening || this.planner.valueOf(kind, seat) === 1
  }

  /** Discounts a seat's masks in the current uploads. If it needs masks again, it is sent new ones. */
  forget(seat: number): void {
    for (const upload of Object.values(this.uploads)) upload?.droppedSeats.add(seat)
  }

  /** Call after a lost connection. */
  resume(): void {
    for (const upload of Object.values(this.uploads)) if (upload) this.#options.send(upload.begin())
  }

  /** Sends as many pieces as the pacer allows, and commits each upload that is complete and due. */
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
    const current = this.uploads.rooms?.update
    // A draft must also cover everyone.
    const outgrown = closed && [...(target?.values.keys() ?? [])].some((seat) => !current?.values.has(seat))
    if (current?.roomSlots !== target?.roomSlots || outgrown) this.#cancel('rooms')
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
   * Restarts an upload if something has changed in one of its cohorts, so that no order takes effect after it
   * was withdrawn. It does so even if that person's mask has yet to be sent: otherwise the server would learn
   * from the lack of a restart that they come later in the upload.
   */
  #observe(kind: MaskKind, wanted: MaskValues): void {
    const touched = this.planner.observe(kind, wanted, this.#version + 1)
    if (touched.some((seat) => this.uploads[kind]?.update.values.has(seat))) this.#cancel(kind)
  }

  #cancel(kind: MaskKind): void {
    if (!this.uploads[kind]?.committed) this.uploads[kind] = undefined
  }

  #start(kind: UploadKind, wanted: MaskValues): void {
    const { epoch, make, send } = this.#options
    if (this.uploads[kind] || (this.refusals[kind] && this.#snapshots < this.#retryAt)) return
    const update = kind === 'keys' ? KEYS_UPDATE : this.planner.plan(kind, wanted, this.#version + 1)
    if (update) {
      this.uploads[kind] = new MaskUpload({ epoch, kind, version: ++this.#version }, update, make)
      send(this.uploads[kind].begin())
    } else this.refusals[kind] = undefined
  }
}
