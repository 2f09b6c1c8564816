import { bytesToHex } from '@noble/curves/utils.js'
import type { Pad } from '@sotto/he-wasm/member'
import { ALL_ROOMS_PLACE, LAST_TICK, type RoomKeys } from '@sotto/protocol'

/** More than a keyring holds, and a key that has left the keyring never comes back. */
const KEYS_KEPT = 16

/** Who may hear a sender's frames. `nobody` sends zeros with no pad, which disturbs no room. */
export type Audibility = 'room' | 'all-rooms' | 'nobody'

/**
 * Chooses each frame's pad, so that none serves twice. Ticks come from the server and can step back, so under
 * each key it pads only ticks above the highest so far. It must outlive a reconnection, as the keys can.
 */
export class PadSchedule {
  readonly #highestTicks = new Map<string, number>()

  /** If the pad is not `applied`, the frame must be zeros. Undefined in a room that is not sealed. */
  padFor(
    { allRoomsKey, roomKey, place, leads }: RoomKeys,
    tick: number,
    audibility: Audibility,
  ): Pad | undefined {
    const id = bytesToHex(allRoomsKey)
    // A nonce has 32 bits of the tick, so one past the last would repeat an early one's pad.
    const isNew = tick > (this.#highestTicks.get(id) ?? -1) && tick <= LAST_TICK
    if (isNew) this.#highestTicks.set(id, tick)
    if (this.#highestTicks.size > KEYS_KEPT)
      this.#highestTicks.delete(this.#highestTicks.keys().next().value!)
    const applied = isNew && audibility !== 'nobody'
    if (leads && audibility === 'all-rooms')
      return { key: allRoomsKey, place: ALL_ROOMS_PLACE, tick, applied }
    return (
      roomKey && {
        key: roomKey,
        place: place ?? ALL_ROOMS_PLACE,
        tick,
        applied: applied && place !== undefined,
      }
    )
  }
}
