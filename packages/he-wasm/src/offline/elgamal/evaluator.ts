import type { Evaluator, Mask, SeatMasks } from '../../mixer/evaluator.ts'
import { type CurveGroup, MclArena, POINT, type Pointer } from './curve-group.ts'
import { type ElGamalLayout, MAX_SENDERS, NO_MASKS } from './suite.ts'

/** Mixes ElGamal frames by adding them point by point. It supports no masks. */
export class ElGamalEvaluator implements Evaluator {
  readonly #group: CurveGroup
  readonly #layout: ElGamalLayout
  readonly #arena: MclArena
  readonly #wire: Pointer
  readonly #sum: Pointer
  readonly #heard: Pointer
  readonly #nothing: Pointer
  /** What each seat added in this tick. */
  readonly #own = new Map<number, Pointer>()
  /** The memory for those frames, reused from tick to tick. */
  readonly #frames: Pointer[] = []

  constructor(group: CurveGroup, layout: ElGamalLayout) {
    this.#group = group
    this.#layout = layout
    this.#arena = new MclArena(group)
    this.#wire = this.#arena.allocate(layout.bytes)
    this.#sum = this.#allocateFrame()
    this.#heard = this.#allocateFrame()
    this.#nothing = this.#allocateFrame()
  }

  loadMask(): Mask {
    throw new RangeError(NO_MASKS)
  }

  add(seat: number, body: Uint8Array, masks?: SeatMasks): void {
    refuse(masks)
    if (this.#own.size === MAX_SENDERS) throw new RangeError(`ElGamal mixes at most ${MAX_SENDERS} senders`)
    const { points, bytes } = this.#layout
    const [{ call }, sum] = [this.#group, this.#sum]
    const own = (this.#frames[this.#own.size] ??= this.#allocateFrame())
    this.#own.set(seat, own)
    this.#group.bytes(this.#wire, bytes).set(body)
    this.#group.readPoints(own, this.#wire, points)
    for (let at = 0; at < points * POINT; at += POINT) call._mclBnG1_add(sum + at, sum + at, own + at)
  }

  render(seat: number, out: Uint8Array, masks?: SeatMasks): void {
    refuse(masks)
    const { points, bytes } = this.#layout
    const [{ call }, sum, heard] = [this.#group, this.#sum, this.#heard]
    const own = this.#own.get(seat) ?? this.#nothing
    for (let at = 0; at < points * POINT; at += POINT) call._mclBnG1_sub(heard + at, sum + at, own + at)
    this.#group.writePoints(this.#wire, heard, points)
    out.set(this.#group.bytes(this.#wire, bytes))
  }

  clear(): void {
    this.#own.clear()
    this.#group.bytes(this.#sum, this.#layout.points * POINT).fill(0)
  }

  close(): void {
    this.#arena.close()
  }

  #allocateFrame(): Pointer {
    return this.#arena.allocate(this.#layout.points * POINT)
  }
}

/** Ignoring a mask would let a muted voice through. */
function refuse(masks: SeatMasks | undefined): void {
  if (masks?.live ?? masks?.in ?? masks?.all) throw new RangeError(NO_MASKS)
}
