import {
  type LeaderMessage,
  MASK_PIECE_BYTES,
  masksPerSeat,
  type OfType,
  type RoomSlots,
  type UploadKind,
} from '@sotto/protocol'

/** This many masks are generated ahead of the one that is being sent. */
const PREFETCH = 4

/** What one kind of mask encodes for each seat: its room for `rooms`, and otherwise 0 or 1. */
export interface MaskValues {
  roomSlots: RoomSlots
  values: ReadonlyMap<number, number>
}

export interface MaskUpdate extends MaskValues {
  /** Whether it may change something for people who already have masks. Newcomers' first masks do not. */
  disturbs: boolean
}

/** Generates a mask that encrypts 1 if `open`, and otherwise 0. For `keys`, it generates those instead. */
export type MakeMask = (kind: UploadKind, open: boolean, done: (mask: Uint8Array) => void) => void

type UpdateId = Omit<OfType<LeaderMessage, 'masks-commit'>, 'type'>

/** Uploads one update of masks to the mixer in pieces, and resumes after a lost connection. */
export class MaskUpload {
  readonly id: UpdateId
  readonly update: MaskUpdate
  /** Once committed, the update may have been applied, and can no longer be cancelled. */
  committed = false
  /** Seats that have since left or joined the audience. The mixer may ignore their masks. */
  readonly droppedSeats = new Set<number>()
  readonly #bits: boolean[]
  readonly #make: MakeMask
  readonly #made = new Map<number, Uint8Array>()
  /** The index of the mask being sent. It is unknown until the mixer has said how many it holds. */
  #index: number | undefined
  #commitDue = true
  #offsetInMask = 0
  #requested = 0

  constructor(id: UpdateId, update: MaskUpdate, make: MakeMask) {
    const perSeat = masksPerSeat(id.kind, update.roomSlots)
    this.id = id
    this.update = update
    this.#make = make
    this.#bits = [...update.values.values()].flatMap((value) =>
      Array.from({ length: perSeat }, (_, slot) => value === (id.kind === 'rooms' ? slot : 1)),
    )
  }

  /** What the mixer is sure to hold once it has applied this. */
  get delivered(): MaskValues {
    const { roomSlots, values } = this.update
    return { roomSlots, values: new Map([...values].filter(([seat]) => !this.droppedSeats.has(seat))) }
  }

  get progress(): number {
    return this.#bits.length === 0 ? 1 : (this.#index ?? 0) / this.#bits.length
  }

  /** Starts the upload, or after a lost connection asks where it stopped. */
  begin(): LeaderMessage {
    const { roomSlots, values } = this.update
    this.#index = undefined
    this.#commitDue = true
    return { type: 'masks-begin', ...this.id, roomSlots, seats: [...values.keys()] }
  }

  resumeAt(count: number): void {
    this.#made.clear()
    this.#index = this.#requested = Math.min(count, this.#bits.length)
    this.#offsetInMask = 0
    this.#prefetch(this.#index)
  }

  /** Returns undefined while the next mask is still being generated. */
  nextPiece(): LeaderMessage | undefined {
    const index = this.#index
    const mask = index === undefined ? undefined : this.#made.get(index)
    if (index === undefined || !mask) return undefined
    const offset = index * mask.length + this.#offsetInMask
    const bytes = mask.subarray(this.#offsetInMask, this.#offsetInMask + MASK_PIECE_BYTES)
    this.#offsetInMask = (this.#offsetInMask + bytes.length) % mask.length
    if (this.#offsetInMask === 0) {
      this.#made.delete(index)
      this.#prefetch((this.#index = index + 1))
    }
    return { type: 'mask-piece', ...this.id, offset, bytes }
  }

  /** Returns the commit message once, when every piece has been sent. */
  commit(): LeaderMessage | undefined {
    if (!this.#commitDue || this.#index !== this.#bits.length) return undefined
    this.#commitDue = false
    this.committed = true
    return { type: 'masks-commit', ...this.id }
  }

  #prefetch(from: number): void {
    while (this.#requested < Math.min(from + PREFETCH, this.#bits.length)) {
      const index = this.#requested++
      // A resume may request a mask twice. Encryption is randomised, so keep the one that may be partly sent.
      const keep = (mask: Uint8Array): unknown => this.#made.has(index) || this.#made.set(index, mask)
      this.#make(this.id.kind, this.#bits[index]!, keep)
    }
  }
}
