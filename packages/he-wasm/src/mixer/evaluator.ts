/** An encrypted bit, ready for the evaluator that loaded it and for no other. */
export interface Mask {
  /** The memory that it takes. */
  readonly bytes: number
  free(): void
}

/** A seat's masks. Each is left out where the meeting does without it. */
export interface SeatMasks {
  /** Whether the seat is unmuted. */
  live?: Mask
  /** For each room slot, whether the seat is in it. Either all seats have these, or none has. */
  in?: readonly Mask[]
  /** Whether the seat speaks to every room. */
  all?: Mask
  /** The epoch's public keys, from `loadRelinKeys`: one handle for all seats, in a suite that has `keys`. */
  relinKeys?: Mask
}

/**
 * One meeting's arithmetic, a tick at a time: any number of `add`, then any number of `render`, then `clear`.
 * Within a tick, a seat's masks must stay the same. With ⊡ for applying a mask:
 *
 *     x_i    = live_i ⊡ frame_i
 *     b_i    = all_i ⊡ x_i
 *     room_r = Σ_i in_ir ⊡ (x_i − b_i)
 *     out_i  = Σ_r in_ir ⊡ room_r + Σ_j b_j − x_i
 *
 * Without rooms, b_i is x_i and there is no room_r.
 */
export interface Evaluator {
  /** Loads bytes that `Suite.isMask` has accepted. */
  loadMask(bytes: Uint8Array): Mask
  /** In a suite that has `keys`: loads bytes that it accepts. */
  loadRelinKeys?(bytes: Uint8Array): Mask
  /** Adds a body that `Suite.isUplink` has accepted. A seat adds at most one in a tick. */
  add(seat: number, body: Uint8Array, masks?: SeatMasks): void
  /** Writes the downlink body of what a seat hears. In a divisible suite, one with no room masks hears the main room. */
  render(seat: number, out: Uint8Array, masks?: SeatMasks): void
  /**
   * With these two, several evaluators share a meeting. `sums` ends a tick's adding and gives what was added, as
   * `sums.ts` lays it out. Later frames belong to the next tick. `addSums`, `render` and `clear` are then about the
   * oldest tick that has been summed.
   */
  sums?(roomSlots: number): Uint8Array<ArrayBuffer>
  addSums?(sums: Uint8Array): void
  clear(): void
  close(): void
}
