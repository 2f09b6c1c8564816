import {
  type LeaderMessage,
  MAIN_ROOM,
  type MaskKind,
  type MaskRefusal,
  type OfType,
  KEYS_SEAT,
  type ServerMessage,
  type UploadKind,
} from '@sotto/protocol'
import type { Cohorts } from './cohorts.ts'
import { MaskPlanner } from './mask-planner.ts'
import { type MakeMask, type MaskUpdate, MaskUpload, type MaskValues } from './mask-upload.ts'
import type { UploadPacer } from './upload-pacer.ts'

/** No mask works without the evaluation keys, and a mute must not wait behind the large `rooms`. */
const BY_URGENCY: readonly UploadKind[] = ['keys', 'live', 'all', 'rooms']
const KEYS_UPDATE: MaskUpdate = { roomSlots: 1, values: new Map([[KEYS_SEAT, 1]]), disturbs: false }
/** This many snapshots say that a move is due before it is committed, so that clients can hold back whoever is speaking. */
const NOTICE_SNAPSHOTS = 2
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
  /** Whether this epoch has been announced. Its moves then take effect together with a new generation. */
  hasStarted: () => boolean
  nextTick: () => number
  /** Whether masks are small enough to upload a set for the next move in advance. */
  hasSpares: boolean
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
  /** By seat, the room whose key it has until the mixer has confirmed its room masks. */
  readonly firstRooms = new Map<number, number>()
  /** Until the mixer has confirmed the keys that it needs, it can mix nobody in this epoch. */
  lacksKeys: boolean
  readonly #options: MaskReconcilerOptions
  #version = 0
  #retired = false
  #sparesRefused = false
  #snapshots = 0
  #retryAt = 0
  /** The count of snapshots at which the rooms' upload may be committed. A spare never is. */
  #roomsDueAt = Infinity
  #firstDueSnapshot = 0
  #needsNotice = false
  /** The kinds for which an order has already waited through one upload. Their next one is never restarted. */
  readonly #overdue = new Set<MaskKind>()

  constructor(options: MaskReconcilerOptions) {
    this.#options = options
    this.lacksKeys = options.needsKeys
    this.planner = new MaskPlanner(options.cohorts)
  }

  /** A spare is started only `afterSnapshot`, so that several quick edits make one upload. */
  reconcile(wanted: WantedMasks, afterSnapshot: boolean): void {
    if (afterSnapshot) this.#snapshots++
    // The notice that a move is due can begin only once its upload is complete.
    if (afterSnapshot && this.#needsNotice && (this.uploads.rooms?.progress ?? 1) < 1)
      this.#roomsDueAt = Math.max(this.#roomsDueAt, this.#snapshots + NOTICE_SNAPSHOTS)
    this.planner.keepOnly(wanted.seats)
    this.#observe('live', wanted.live)
    this.#observe('all', wanted.all)
    if (this.lacksKeys) this.#begin('keys', KEYS_UPDATE)
    this.#start('live', wanted.live)
    this.#reconcileRooms(wanted, afterSnapshot)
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

  /** The upload of room masks that people are waiting for, or the one for rooms that are not yet open. */
  get roomsUpload(): MaskUpload | undefined {
    return this.#roomsDueAt < Infinity || this.planner.roomSlots === 1 ? this.uploads.rooms : undefined
  }

  /** About how long the upload that mutes, or else moves, wait for will take. */
  secondsLeft(kind: 'live' | 'rooms'): number | undefined {
    const upload = kind === 'rooms' ? this.roomsUpload : this.uploads.live
    return upload?.secondsLeft(this.#options.pacer().piecesPerMs)
  }

  /** Whether the next snapshot is one of the last before people change rooms. */
  get movesDue(): boolean {
    const upload = this.uploads.rooms
    return (
      upload !== undefined &&
      upload.update.disturbs &&
      (upload.committed || (upload.complete && this.#roomsDueAt < Infinity))
    )
  }

  /** Whether moves wait only for `commitMoves`. */
  get movesReady(): boolean {
    const upload = this.uploads.rooms
    return (
      upload !== undefined &&
      upload.update.disturbs &&
      upload.complete &&
      !upload.committed &&
      this.#snapshots >= this.#roomsDueAt
    )
  }

  commitMoves(tick: number): void {
    this.#options.send(this.uploads.rooms!.commit(tick)!)
  }

  /** The number of room slots, once what is committed has been applied. Keys follow the commit, whatever the mixer answers. */
  get committedSlots(): number {
    const upload = this.uploads.rooms
    return (upload?.committed ? upload.update : this.planner).roomSlots
  }

  /** The same for a seat's room. Undefined if it has no room masks yet. */
  committedRoomOf(seat: number): number | undefined {
    if (this.committedSlots === 1) return MAIN_ROOM
    const upload = this.uploads.rooms
    const isComing = upload?.committed && !upload.droppedSeats.has(seat)
    return (isComing ? upload.update.values.get(seat) : undefined) ?? this.#confirmedRoomOf(seat)
  }

  /**
   * The room whose key a seat gets. One that has no masks keeps the first room that was `wanted`. If its keys followed
   * a move at once, the server would see that the move was for that seat.
   */
  roomOf(seat: number, wanted: number): number {
    if (this.committedSlots === 1) {
      this.firstRooms.clear()
      return MAIN_ROOM
    }
    const room = this.committedRoomOf(seat) ?? this.firstRooms.get(seat) ?? wanted
    if (this.#confirmedRoomOf(seat) === undefined) this.firstRooms.set(seat, room)
    else this.firstRooms.delete(seat)
    return room
  }

  receive(answer: MaskAnswer): void {
    const { kind } = answer
    const upload = this.uploads[kind]
    if (upload?.id.epoch !== answer.epoch || upload.id.version !== answer.version) return
    if (answer.type === 'masks-staged') return upload.resumeAt(answer.count)
    if (answer.type === 'masks-applied' && !upload.committed) return
    // Nobody waits for a spare, so a mixer that has no memory for one is simply sent no more.
    const wasSpare = kind === 'rooms' && this.roomsUpload === undefined
    this.#sparesRefused ||= wasSpare
    this.uploads[kind] = undefined
    if (kind === 'rooms') this.#roomsDueAt = Infinity
    if (wasSpare) return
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

  /** Discounts a seat's masks, held or on their way. If it needs masks again, it is sent new ones. */
  forget(seat: number): void {
    this.planner.forget(seat)
    this.firstRooms.delete(seat)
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
      const commit = this.#commitOf(upload)
      if (commit) send(commit)
    }
  }

  #confirmedRoomOf(seat: number): number | undefined {
    return this.committedSlots === this.planner.roomSlots ? this.planner.valueOf('rooms', seat) : undefined
  }

  #commitOf(upload: MaskUpload): LeaderMessage | undefined {
    const { hasStarted, nextTick } = this.#options
    const { id, update, committed, complete } = upload
    if (!complete) return undefined
    // The leader's frames that are on their way have their own room's pad, which other rooms cannot take off.
    if (id.kind === 'all' && [...update.values.values()].includes(1)) return upload.commit(nextTick())
    if (id.kind !== 'rooms' || committed) return upload.commit()
    return this.#snapshots >= this.#roomsDueAt && !(update.disturbs && hasStarted())
      ? upload.commit()
      : undefined
  }

  /** Room masks say nothing until their commit, so an order never restarts their upload, and one can begin before any order. */
  #reconcileRooms({ rooms, draft }: WantedMasks, afterSnapshot: boolean): void {
    const current = this.uploads.rooms
    const isOpen = current !== undefined && current.update.disturbs && !current.committed
    const version = isOpen ? current.id.version : this.#version + 1
    const hasChanged = this.planner.observe('rooms', rooms, version).length > 0
    if (current?.committed) return
    const needed = this.#neededRooms(rooms, version)
    const spare = this.#spareRooms(rooms, draft)
    const wasDue = this.#roomsDueAt < Infinity
    const serves = (upload: MaskUpload): boolean =>
      needed
        ? wasDue
          ? upload.update.roomSlots === needed.roomSlots
          : needed.disturbs && upload.covers(needed)
        : spare !== undefined && upload.covers(spare)
    if (current && !serves(current)) this.#cancel('rooms')
    if (!needed || !this.uploads.rooms) this.#roomsDueAt = Infinity
    const next = needed ?? (afterSnapshot ? spare : undefined)
    if (next) this.#begin('rooms', next)
    if (!needed && !spare) this.refusals.rooms = undefined

    const upload = this.uploads.rooms
    this.#needsNotice = Boolean(upload?.update.disturbs && needed) && this.#options.audible()
    if (!upload || !needed) return
    // A newcomer's first masks go alone. A move that comes meanwhile must wait for the whole cohort's.
    if (upload.update.disturbs) upload.assign(rooms.values)
    const isFirst = this.#roomsDueAt === Infinity
    if (isFirst) this.#firstDueSnapshot = this.#snapshots
    // Under pads, a late change still has the generation's own notice, so a stream of orders need not hold up the first.
    const mayWait = !this.#options.hasSpares || this.#snapshots - this.#firstDueSnapshot <= NOTICE_SNAPSHOTS
    if (isFirst || (hasChanged && mayWait))
      this.#roomsDueAt = this.#snapshots + (this.#needsNotice ? NOTICE_SNAPSHOTS : 0)
  }

  /** In an epoch that is being replaced, only newcomers get room masks. Moves wait for the next, which saves an upload. */
  #neededRooms(rooms: MaskValues, version: number): MaskUpdate | undefined {
    if (!this.#retired) return this.planner.plan('rooms', rooms, version)
    const { roomSlots } = this.planner
    const values = new Map(
      [...rooms.values].filter(([seat]) => this.planner.valueOf('rooms', seat) === undefined),
    )
    return roomSlots === rooms.roomSlots && values.size > 0
      ? { roomSlots, values, disturbs: false }
      : undefined
  }

  /** The mixer stages one set at a time, so while rooms are open there is a spare only if one serves everyone. */
  #spareRooms(rooms: MaskValues, draft: MaskValues | undefined): MaskUpdate | undefined {
    const { hasSpares, cohorts, hasStarted } = this.#options
    const forMoves = hasSpares && !this.#sparesRefused && cohorts.isSingle && hasStarted() ? rooms : undefined
    const spare = this.planner.roomSlots === 1 ? draft : forMoves
    return spare && !this.#retired ? { ...spare, disturbs: true } : undefined
  }

  /**
   * Restarts an upload if something has changed in one of its cohorts, so that an order that is withdrawn at once
   * never takes effect. It does so even if that person's mask has yet to be sent: otherwise the server would learn
   * from the lack of a restart that they come later in the upload. No order waits for more than two uploads.
   */
  #observe(kind: MaskKind, wanted: MaskValues): void {
    const upload = this.uploads[kind]
    const touched = this.planner.observe(kind, wanted, this.#version + 1)
    if (!upload && !this.planner.hasDue(kind)) this.#overdue.delete(kind)
    if (!upload || touched.length === 0) return
    if (touched.some((seat) => upload.update.values.has(seat)) && !this.#overdue.has(kind)) this.#cancel(kind)
    this.#overdue.add(kind)
  }

  #cancel(kind: MaskKind): void {
    if (!this.uploads[kind]?.committed) this.uploads[kind] = undefined
  }

  #start(kind: MaskKind, wanted: MaskValues): void {
    if (this.uploads[kind]) return
    const update = this.planner.plan(kind, wanted, this.#version + 1)
    if (update) this.#begin(kind, update)
    else this.refusals[kind] = undefined
  }

  #begin(kind: UploadKind, update: MaskUpdate): void {
    const { epoch, make, send } = this.#options
    if (this.uploads[kind] || (this.refusals[kind] && this.#snapshots < this.#retryAt)) return
    this.uploads[kind] = new MaskUpload({ epoch, kind, version: ++this.#version }, update, make)
    send(this.uploads[kind].begin())
  }
}
