import { SendTiming } from '@sotto/client/testing'
import type { FrameHeader } from '@sotto/protocol'
import type { SendClock, SendFrame } from '../../testbed/bots/load-guests.ts'

/**
 * Sends a load guest's frames at the times at which a tab would, by running the tab's own SendTiming. A tab
 * follows it by resampling its microphone. This follows it by moving a timer, which costs far less.
 */
export class TabSendClock implements SendClock {
  /** How long before their tick the frames reached the mixer, by the server's reports. */
  readonly arrivalMarginsMs: number[] = []
  readonly #timing: SendTiming
  readonly #batchMs: number
  readonly #send: SendFrame
  #next: { tick: number; at: number } | undefined
  #timer: NodeJS.Timeout | undefined

  constructor(sendAheadMs: number, batchMs: number, send: SendFrame) {
    this.#timing = new SendTiming({ marginMs: sendAheadMs }, batchMs)
    this.#batchMs = batchMs
    this.#send = send
  }

  handleArrival({ tick, sequence, arrivalMarginMs }: FrameHeader): void {
    const next = (this.#next ??= { tick: tick + 2, at: performance.now() })
    if (arrivalMarginMs !== undefined) {
      this.arrivalMarginsMs.push(arrivalMarginMs)
      const stepMs = this.#timing.handleFeedback(sequence, arrivalMarginMs)
      next.tick += Math.trunc(stepMs / this.#batchMs)
      next.at -= stepMs % this.#batchMs
    }
    this.#sendDueFrames()
  }

  stop(): void {
    clearTimeout(this.#timer)
  }

  #sendDueFrames(): void {
    const next = this.#next!
    while (next.at <= performance.now()) {
      this.#send(next.tick++, this.#timing.nextSequence())
      next.at += this.#batchMs * (1 - this.#timing.rate)
    }
    this.stop()
    this.#timer = setTimeout(() => this.#sendDueFrames(), Math.max(1, next.at - performance.now()))
  }
}
