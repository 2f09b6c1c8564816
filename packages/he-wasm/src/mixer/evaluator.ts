/** An encrypted bit. Only the evaluator that loaded it can use it. */
export interface Mask {
  readonly bytes: number
  free(): void
}

/** A seat's masks. Each is left out if the meeting does not use it. */
export interface SeatMasks {
  /** Whether the seat is unmuted. */
  live?: Mask
  /** For each room slot, whether the seat is in it. Either all seats have these, or none has. */
  in?: readonly Mask[]
  /** Whether the seat speaks to every room. */
  all?: Mask
  /** The epoch's evaluation keys, in a suite that needs them. All seats share one handle. */
  keys?: Mask
}

/**
 * Mixes one meeting, a tick at a time: any number of `add`, then any number of `render`, then `clear`. Within
 * a tick, a seat's masks must stay the same. With ⊡ for multiplying by a mask, seat i hears out_i:
 *
 *     x_i    = live_i ⊡ frame_i
 *     b_i    = all_i ⊡ x_i
 *     room_r = Σ_i in_ir ⊡ (x_i − b_i)
 *     out_i  = Σ_r in_ir ⊡ room_r + Σ_j b_j
 *
 * Without rooms, b_i is x_i and there is no room_r. In a `divisible` suite that is all, and each listener takes
 * their own voice out after decrypting. Any other evaluator subtracts x_i.
 */
export interface Evaluator {
  /** Loads bytes that `Suite.isMask` has accepted. */
  loadMask(bytes: Uint8Array): Mask
  /** Loads bytes that `Suite.keys` has accepted. */
  loadKeys?(bytes: Uint8Array): Mask
  /** Adds a body that `Suite.isUplink` has accepted. A seat adds at most one in a tick. */
  add(seat: number, body: Uint8Array, masks?: SeatMasks): void
  /**
   * Writes a seat's downlink body at the start of `out`, and returns it. If `divisible`, a seat with no room masks
   * hears the main room.
   */
  render(seat: number, out: Uint8Array, masks?: SeatMasks): Uint8Array
  /**
   * These two let several evaluators share a meeting. `sums` ends a tick's additions, and returns its partial
   * sums in the form of params/sums.ts. Later frames belong to the next tick. `addSums`, `render` and `clear`
   * apply to the oldest tick that has ended.
   */
  sums?(roomSlots: number): Uint8Array<ArrayBuffer>
  addSums?(sums: Uint8Array): void
  clear(): void
  close(): void
}
