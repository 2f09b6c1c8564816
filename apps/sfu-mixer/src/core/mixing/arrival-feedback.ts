import { type FrameHeader, STAMPS } from '@sotto/protocol'

export type Report = Pick<FrameHeader, 'stamp' | 'upLoss' | 'leadMs'>

/** What the next frame down tells a sender about those that have come up since the last. */
export class ArrivalFeedback {
  #newest: Pick<FrameHeader, 'stamp' | 'tick'> | undefined
  #upLoss = false
  #stamp = 0
  #leadMs: number | undefined

  note(frame: FrameHeader, leadMs: number, damaged: boolean): void {
    if (leadMs < (this.#leadMs ?? Infinity)) [this.#leadMs, this.#stamp] = [leadMs, frame.stamp]
    const advance = (frame.stamp - (this.#newest?.stamp ?? frame.stamp - 1) + STAMPS) % STAMPS
    // Stamps wrap within an outage of seconds, and ticks go back when a sender steps.
    if (advance < STAMPS / 2 || frame.tick > this.#newest!.tick) this.#newest = frame
    this.#upLoss ||= damaged || advance > 1
  }

  take(): Report {
    const report = { stamp: this.#stamp, upLoss: this.#upLoss, leadMs: this.#leadMs }
    this.#leadMs = undefined
    this.#upLoss = false
    return report
  }
}
