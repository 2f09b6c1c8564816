import type { Evaluator, Mask, SeatMasks } from '@sotto/he-wasm/mixer'

export interface Listener {
  seat: number
  masks: SeatMasks
  /** Takes the downlink body, whose bytes are reused after the call. */
  hear(body: Uint8Array): void
}

/** Where one meeting's arithmetic runs. Calls take effect in their order, at once or later. */
export interface Engine {
  /** The mask may be used for this seat only. */
  loadMask(bytes: Uint8Array, seat: number): Mask
  loadKeys(bytes: Uint8Array): Mask
  add(seat: number, body: Uint8Array, masks: SeatMasks): void
  /** Ends a tick. An engine that has fallen behind leaves whole ticks out. */
  finish(listeners: readonly Listener[]): void
  /** For a seat that has left, once its masks are freed. */
  remove(seat: number): void
  close(): void
}

/** An evaluator runs on the calling thread. */
export function engineOf(evaluator: Evaluator | Engine, downBytes: number): Engine {
  if ('finish' in evaluator) return evaluator
  const body = new Uint8Array(downBytes)
  return {
    loadMask: (bytes) => evaluator.loadMask(bytes),
    loadKeys: (bytes) => evaluator.loadKeys!(bytes),
    add: (seat, frame, masks) => evaluator.add(seat, frame, masks),
    finish(listeners) {
      for (const listener of listeners) {
        evaluator.render(listener.seat, body, listener.masks)
        listener.hear(body)
      }
      evaluator.clear()
    },
    remove() {},
    close: () => evaluator.close(),
  }
}
