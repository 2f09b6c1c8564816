import {
  type LeaderMessage,
  MASK_PIECE_BYTES,
  masksPerSeat,
  type RoomSlots,
  type UploadKind,
} from '@sotto/protocol'

/** Masks are made this far ahead of the one being sent. */
const PREFETCH = 4

/** For each seat, its room (for `rooms`) or its bit. */
export interface MaskValues {
  roomSlots: RoomSlots
  values: ReadonlyMap<number, number>
}

export interface MaskUpdate extends MaskValues {
  /** Whether it is more than newcomers' first masks. */
  disturbs: boolean
}

export interface UpdateId {
  epoch: number
  kind: UploadKind
  version: number
}

/** One update on its way to the mixer, a piece at a time. */
export class MaskUpload {
  readonly id: UpdateId
  readonly update: MaskUpdate
  /** Once it is, the mixer may have applied it, and it can no longer be called off. */
  committed = false
  /** Seats that lost their place after it was planned. The mixer may pass over their masks. */
  readonly droppedSeats = new Set<number>()
  readonly #bits: boolean[]
  readonly #make: (open: boolean, done: (mask: Uint8Array) => void) => void
  readonly #made = new Map<number, Uint8Array>()
  /** The mask being sent. Unknown until the mixer has said how many it holds. */
  #index: number | undefined
  #commitDue = true
  #within = 0
  #ordered = 0

  constructor(
    name: UpdateId,
    arrangement: MaskUpdate,
    make: (open: boolean, done: (mask: Uint8Array) => void) => void,
  ) {
    const { kind } = name
    const perSeat = masksPerSeat(kind, arrangement.roomSlots)
    this.id = name
    this.update = arrangement
    this.#make = make
    this.#bits = [...arrangement.values.values()].flatMap((value) =>
      Array.from({ length: perSeat }, (_, slot) => value === (kind === 'rooms' ? slot : 1)),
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
    this.#index = this.#ordered = Math.min(count, this.#bits.length)
    this.#within = 0
    this.#orderMore(this.#index)
  }

  /** Nothing while the next mask is still being made. */
  nextPiece(): LeaderMessage | undefined {
    const index = this.#index
    const mask = index === undefined ? undefined : this.#made.get(index)
    if (index === undefined || !mask) return undefined
    const offset = index * mask.length + this.#within
    const bytes = mask.subarray(this.#within, this.#within + MASK_PIECE_BYTES)
    this.#within = (this.#within + bytes.length) % mask.length
    if (this.#within === 0) {
      this.#made.delete(index)
      this.#orderMore((this.#index = index + 1))
    }
    return { type: 'mask-piece', ...this.id, offset, bytes }
  }

  /** Gives the message once, when every piece has gone. */
  commit(): LeaderMessage | undefined {
    if (!this.#commitDue || this.#index !== this.#bits.length) return undefined
    this.#commitDue = false
    this.committed = true
    return { type: 'masks-commit', ...this.id }
  }

  #orderMore(from: number): void {
    while (this.#ordered < Math.min(from + PREFETCH, this.#bits.length)) {
      const index = this.#ordered++
      // After a resume a mask may be ordered twice. The one whose pieces are going out must stay.
      this.#make(this.#bits[index]!, (mask) => this.#made.has(index) || this.#made.set(index, mask))
    }
  }
}
