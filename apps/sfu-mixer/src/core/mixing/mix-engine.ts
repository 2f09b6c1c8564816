import type { Evaluator, Mask, SeatMasks } from '@sotto/he-wasm/mixer'

export interface MixListener {
  seat: number
  masks: SeatMasks
  /** Takes the downlink body, whose bytes are reused after the call. */
  deliver(body: Uint8Array): void
}

/** Gives one tick's sums to the other nodes, and calls back once, with the total of theirs if any came. */
export type ExchangeSums = (own: Uint8Array, done: (others: Uint8Array | undefined) => void) => void

export interface ClosedTick {
  listeners: readonly MixListener[]
  roomSlots: number
  exchange?: ExchangeSums
}

/** Where one meeting's arithmetic runs. Calls take effect in their order, at once or later. */
export interface MixEngine {
  /** The mask may be used for this seat only. */
  loadMask(bytes: Uint8Array, seat: number): Mask
  loadRelinKeys(bytes: Uint8Array): Mask
  /** Frees it once the ticks that have ended are rendered. */
  free(mask: Mask): void
  add(seat: number, body: Uint8Array, masks: SeatMasks): void
  /** An engine that has fallen behind leaves whole ticks out. */
  finish(tick: ClosedTick): void
  /** For a seat that has left, once its masks are freed. */
  remove(seat: number): void
  close(): void
}

/** Ticks that wait for other sums. They are rendered in their order, whatever order those come in. */
export class RenderQueue {
  readonly #ticks: { render?: () => void; outdated: Mask[] }[] = []

  get empty(): boolean {
    return this.#ticks.length === 0
  }

  /** Gives the function to call with the rest of this tick's work, once that can be done. */
  enter(): (render: () => void) => void {
    this.#ticks.push({ outdated: [] })
    const tick = this.#ticks.at(-1)!
    return (render) => {
      tick.render = render
      while (this.#ticks[0]?.render) {
        const next = this.#ticks.shift()!
        next.render!()
        for (const mask of next.outdated) mask.free()
      }
    }
  }

  free(mask: Mask): void {
    if (this.empty) mask.free()
    else this.#ticks.at(-1)!.outdated.push(mask)
  }
}

/** An evaluator runs on the calling thread. */
export function engineOf(evaluator: Evaluator | MixEngine, downBytes: number): MixEngine {
  if ('finish' in evaluator) return evaluator
  const body = new Uint8Array(downBytes)
  const backlog = new RenderQueue()
  const render = (listeners: readonly MixListener[], others?: Uint8Array): void => {
    if (others) evaluator.addSums!(others)
    for (const listener of listeners) {
      evaluator.render(listener.seat, body, listener.masks)
      listener.deliver(body)
    }
    evaluator.clear()
  }
  return {
    loadMask: (bytes) => evaluator.loadMask(bytes),
    loadRelinKeys: (bytes) => evaluator.loadRelinKeys!(bytes),
    free: (mask) => backlog.free(mask),
    add: (seat, frame, masks) => evaluator.add(seat, frame, masks),
    finish({ listeners, roomSlots, exchange: trade }) {
      if (!trade && backlog.empty) return render(listeners)
      const [own, proceed] = [evaluator.sums!(roomSlots), backlog.enter()]
      if (trade) trade(own, (others) => proceed(() => render(listeners, others)))
      else proceed(() => render(listeners))
    },
    remove() {},
    close: () => evaluator.close(),
  }
}
