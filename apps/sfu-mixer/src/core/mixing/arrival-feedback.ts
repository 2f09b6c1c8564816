import { type FrameHeader, SEQUENCE_MODULUS } from '@sotto/protocol'

export type Report = Pick<FrameHeader, 'sequence' | 'uplinkLoss' | 'arrivalMarginMs'>

/** What the next frame down tells a sender about those that have come up since the last. */
export class ArrivalFeedback {
  #newest: Pick<FrameHeader, 'sequence' | 'tick'> | undefined
  #uplinkLoss = false
  #sequence = 0
  #arrivalMarginMs: number | undefined

  note(frame: FrameHeader, arrivalMarginMs: number, damaged: boolean): void {
    if (arrivalMarginMs < (this.#arrivalMarginMs ?? Infinity))
      [this.#arrivalMarginMs, this.#sequence] = [arrivalMarginMs, frame.sequence]
    const advance =
      (frame.sequence - (this.#newest?.sequence ?? frame.sequence - 1) + SEQUENCE_MODULUS) % SEQUENCE_MODULUS
    // Stamps wrap within an outage of seconds, and ticks go back when a sender steps.
    if (advance < SEQUENCE_MODULUS / 2 || frame.tick > this.#newest!.tick) this.#newest = frame
    this.#uplinkLoss ||= damaged || advance > 1
  }

  take(): Report {
    const report = {
      sequence: this.#sequence,
      uplinkLoss: this.#uplinkLoss,
      arrivalMarginMs: this.#arrivalMarginMs,
    }
    this.#arrivalMarginMs = undefined
    this.#uplinkLoss = false
    return report
  }
}
