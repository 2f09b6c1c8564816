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

type Commit = OfType<LeaderMessage, 'masks-commit'>

/** Uniform, by rejection. */
function randomSlot(slots: number): number {
  const [byte] = crypto.getRandomValues(new Uint8Array(1))
  return byte! < 256 - (256 % slots) ? byte! % slots : randomSlot(slots)
}

/**
 * Uploads one update of masks to the mixer in pieces, and resumes after a lost connection.
 *
 * A seat's room masks have their 1 in a secret random slot, and the commit names only the shift from there to the
 * seat's room. So they can be uploaded before the rooms are known. A second shift would show who moved, so the
 * shifts are fixed by the first commit.
 */
export class MaskUpload {
  readonly id: Pick<Commit, 'epoch' | 'kind' | 'version'>
  /** For `rooms`, its values can be replaced until the commit. */
  update: MaskUpdate
  /** Seats that have since left or joined the audience. The mixer may ignore their masks. */
  readonly droppedSeats = new Set<number>()
  readonly #dealt: number[]
  readonly #bits: boolean[]
  readonly #make: MakeMask
  readonly #made = new Map<number, Uint8Array>()
  /** The index of the mask being sent. It is unknown until the mixer has said how many it holds. */
  #index: number | undefined
  #commit: Commit | undefined
  #commitDue = true
  #offsetInMask = 0
  #requested = 0
  #piecesPerMask = 0

  constructor(id: MaskUpload['id'], update: MaskUpdate, make: MakeMask) {
    const perSeat = masksPerSeat(id.kind, update.roomSlots)
    const isRooms = id.kind === 'rooms'
    this.id = id
    this.update = update
    this.#make = make
    this.#dealt = [...update.values.values()].map((value) => (isRooms ? randomSlot(update.roomSlots) : value))
    this.#bits = this.#dealt.flatMap((value) =>
      Array.from({ length: perSeat }, (_, slot) => value === (isRooms ? slot : 1)),
    )
  }

  /** Once committed, the update may have been applied, and can no longer be changed or cancelled. */
  get committed(): boolean {
    return this.#commit !== undefined
  }

  get complete(): boolean {
    return this.#index === this.#bits.length
  }

  /** What the mixer is sure to hold once it has applied this. */
  get delivered(): MaskValues {
    const { roomSlots, values } = this.update
    return { roomSlots, values: new Map([...values].filter(([seat]) => !this.droppedSeats.has(seat))) }
  }

  get progress(): number {
    return this.#bits.length === 0 ? 1 : (this.#index ?? 0) / this.#bits.length
  }

  /** By the pace of all pieces. It is unknown until a mask has been made, which gives their size. */
  secondsLeft(piecesPerMs: number): number | undefined {
    if (!this.#piecesPerMask || piecesPerMs === 0 || this.complete) return undefined
    return Math.ceil((this.#piecesPerMask * (this.#bits.length - (this.#index ?? 0))) / piecesPerMs / 1000)
  }

  /** Whether it has masks for all of these seats. */
  covers({ roomSlots, values }: MaskValues): boolean {
    const has = (seat: number): boolean => this.update.values.has(seat) && !this.droppedSeats.has(seat)
    return roomSlots === this.update.roomSlots && [...values.keys()].every(has)
  }

  /** Takes the latest rooms for its seats. */
  assign(rooms: MaskValues['values']): void {
    const values = new Map([...this.update.values].map(([seat, room]) => [seat, rooms.get(seat) ?? room]))
    this.update = { ...this.update, values }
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
    this.#piecesPerMask = Math.ceil(mask.length / MASK_PIECE_BYTES)
    const offset = index * mask.length + this.#offsetInMask
    const bytes = mask.subarray(this.#offsetInMask, this.#offsetInMask + MASK_PIECE_BYTES)
    this.#offsetInMask = (this.#offsetInMask + bytes.length) % mask.length
    if (this.#offsetInMask === 0) {
      this.#made.delete(index)
      this.#prefetch((this.#index = index + 1))
    }
    return { type: 'mask-piece', ...this.id, offset, bytes }
  }

  /** Returns the commit message once on each connection, when every piece has been sent. Without `tick`, it applies at once. */
  commit(tick?: number): LeaderMessage | undefined {
    if (!this.#commitDue || !this.complete) return undefined
    this.#commitDue = false
    const { roomSlots, values } = this.update
    const shifts = [...values.values()].map((room, i) => (this.#dealt[i]! - room + roomSlots) % roomSlots)
    return (this.#commit ??= {
      type: 'masks-commit',
      ...this.id,
      tick,
      shifts: this.id.kind === 'rooms' ? Uint8Array.from(shifts) : undefined,
    })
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
