import { type FrameHeader, SEQUENCE_MODULUS } from '@sotto/protocol'

type Feedback = Pick<FrameHeader, 'sequence' | 'uplinkLoss' | 'arrivalMarginMs'>

/** Collects how early and how complete a sender's frames were, for the next downlink frame's header. */
export class ArrivalFeedback {
  #newest: Pick<FrameHeader, 'sequence' | 'tick'> | undefined
  #feedback: Feedback = { sequence: 0, uplinkLoss: false }

  record(frame: FrameHeader, arrivalMarginMs: number, damaged: boolean): void {
    if (arrivalMarginMs < (this.#feedback.arrivalMarginMs ?? Infinity))
      Object.assign(this.#feedback, { arrivalMarginMs, sequence: frame.sequence })
    const step =
      (frame.sequence - (this.#newest?.sequence ?? frame.sequence - 1) + SEQUENCE_MODULUS) % SEQUENCE_MODULUS
    // Sequence numbers wrap within a few seconds of outage, and ticks go back when a sender retimes itself,
    // so either one may show that a frame is newer.
    if (step < SEQUENCE_MODULUS / 2 || frame.tick > this.#newest!.tick) this.#newest = frame
    this.#feedback.uplinkLoss ||= damaged || step > 1
  }

  takeFeedback(): Feedback {
    const feedback = this.#feedback
    this.#feedback = { sequence: feedback.sequence, uplinkLoss: false }
    return feedback
  }
}
