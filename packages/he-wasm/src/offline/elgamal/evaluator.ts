import type { Evaluator, Mask, SeatMasks } from '../../mixer/evaluator.ts'
import { type CurveGroup, MclArena, POINT, type Pointer } from './curve-group.ts'
import { type ElGamalLayout, MAX_SENDERS, NO_MASKS } from './suite.ts'

export function elGamalEvaluator(group: CurveGroup, { points, bytes }: ElGamalLayout): Evaluator {
  const { call } = group
  const arena = new MclArena(group)
  const wire = arena.allocate(bytes)
  const sum = allocateFrame()
  const heard = allocateFrame()
  const nothing = allocateFrame()
  /** What each seat added in this tick. */
  const added = new Map<number, Pointer>()
  /** The memory for those frames, reused from tick to tick. */
  const frames: Pointer[] = []

  function allocateFrame(): Pointer {
    return arena.allocate(points * POINT)
  }

  return {
    loadMask(): Mask {
      throw new RangeError(NO_MASKS)
    },

    add(seat: number, body: Uint8Array, masks?: SeatMasks): void {
      refuse(masks)
      if (added.size === MAX_SENDERS) throw new RangeError(`ElGamal mixes at most ${MAX_SENDERS} senders`)
      const own = (frames[added.size] ??= allocateFrame())
      added.set(seat, own)
      group.bytes(wire, bytes).set(body)
      group.readPoints(own, wire, points)
      for (let at = 0; at < points * POINT; at += POINT) call._mclBnG1_add(sum + at, sum + at, own + at)
    },

    render(seat: number, out: Uint8Array, masks?: SeatMasks): Uint8Array {
      refuse(masks)
      const own = added.get(seat) ?? nothing
      for (let at = 0; at < points * POINT; at += POINT) call._mclBnG1_sub(heard + at, sum + at, own + at)
      group.writePoints(wire, heard, points)
      out.set(group.bytes(wire, bytes))
      return out
    },

    clear(): void {
      added.clear()
      group.bytes(sum, points * POINT).fill(0)
    },

    close(): void {
      arena.close()
    },
  }
}

/** Ignoring a mask would let a muted voice through. */
function refuse(masks: SeatMasks | undefined): void {
  if (masks?.live ?? masks?.in ?? masks?.all) throw new RangeError(NO_MASKS)
}
