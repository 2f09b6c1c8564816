import type { Suite } from '@sotto/he-wasm'
import type { Evaluator, Mask, SeatMasks } from '@sotto/he-wasm/mixer'
import type { MaskKind } from '@sotto/protocol'

export interface MixListener {
  seat: number
  masks: SeatMasks
  /** Receives the downlink frame's body. The caller reuses the bytes after this returns. */
  deliver(body: Uint8Array): void
}

/** Sends a tick's sums to the other nodes, and calls back once with the total of theirs, if any came. */
export type ExchangeSums = (own: Uint8Array, done: (others: Uint8Array | undefined) => void) => void

export interface ClosedTick {
  listeners: readonly MixListener[]
  roomSlots: number
  exchange?: ExchangeSums
}

/** Runs one meeting's homomorphic arithmetic. Calls take effect in order, but not always at once. */
export interface MixEngine {
  /** The mask may be used for this seat only. */
  loadMask(kind: MaskKind, bytes: Uint8Array, seat: number): Mask
  /** The keys may be used for any seat. */
  loadKeys(bytes: Uint8Array): Mask
  /** Frees the mask once all closed ticks have been rendered. */
  free(mask: Mask): void
  add(seat: number, body: Uint8Array, masks: SeatMasks): void
  /** Renders each listener's mix. An engine that has fallen behind skips whole ticks. */
  finish(tick: ClosedTick): void
  /** Forgets a seat that has left. Its masks must have been freed. */
  remove(seat: number): void
  close(): void
}

/** Holds ticks that wait for other threads' or nodes' sums, and renders them in order. */
export class RenderQueue {
  readonly #ticks: { render?: () => void; outdated: Mask[] }[] = []

  get empty(): boolean {
    return this.#ticks.length === 0
  }

  /** Queues a tick. Once its sums are complete, pass its rendering step to the returned function. */
  enqueue(): (render: () => void) => void {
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

  /** A queued tick may still need the mask, so it is freed after the last of them. */
  free(mask: Mask): void {
    if (this.empty) mask.free()
    else this.#ticks.at(-1)!.outdated.push(mask)
  }
}

export function engineOf(evaluator: Evaluator | MixEngine, suite: Suite): MixEngine {
  if ('finish' in evaluator) return evaluator
  const body = new Uint8Array(suite.downSizes.at(-1)!)
  const queue = new RenderQueue()
  const render = (listeners: readonly MixListener[], others?: Uint8Array): void => {
    if (others) evaluator.addSums!(others)
    for (const listener of listeners) listener.deliver(evaluator.render(listener.seat, body, listener.masks))
    evaluator.clear()
  }
  return {
    loadMask: (_kind, bytes) => evaluator.loadMask(bytes),
    loadKeys: (bytes) => evaluator.loadKeys!(bytes),
    free: (mask) => queue.free(mask),
    add: (seat, frame, masks) => evaluator.add(seat, frame, masks),
    finish({ listeners, roomSlots, exchange }) {
      if (!exchange && queue.empty) return render(listeners)
      const [own, proceed] = [evaluator.sums!(roomSlots), queue.enqueue()]
      if (exchange) exchange(own, (others) => proceed(() => render(listeners, others)))
      else proceed(() => render(listeners))
    },
    remove() {},
    close: () => evaluator.close(),
  }
}
