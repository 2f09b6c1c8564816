import { WindowedMinimum } from '@sotto/audio'
import { SEQUENCE_MODULUS } from '@sotto/protocol'

export interface SendAheadTarget {
  /** How long before their tick the tightest frames should reach the mixer. */
  marginMs: number
  /** If set, timing changes only in steps, so samples stay exact. Up to this much spare margin is tolerated. */
  slackMs?: number
}

/** The smallest margin is taken over six seconds, ignoring one burst, which can span two periods. */
const HISTORY = { periodMs: 500, periods: 12, dips: 2 }
const RECENT_REPORTS = 5
/** Frames that are later than usual by more than this are given up, and do not move the timing. */
const MAX_JITTER_MS = 110
/** Lateness is made up in about `timeMs`, by resampling at no more than `maxRate`. */
const ADVANCE = { timeMs: 2000, maxRate: 0.02 }
/** Earliness is removed slowly up to `beyondMs`, quickly above that, and in one step above `stepMs`. */
const DELAY = { timeMs: 8000, beyondMs: 4, beyondTimeMs: 1500, maxRate: 0.02, stepMs: 60 }

/**
 * Controls how far ahead of their ticks frames are sent, so that they reach the mixer just in time. Its only
 * input is the mixer's feedback: the margin by which a frame arrived before its tick. Small errors, including
 * clock drift, are corrected by resampling. Large ones are corrected by a step, which can be heard.
 */
export class SendTiming {
  /** The send-ahead that resampling should add in each millisecond. Negative means sending later. */
  rate = 0
  settled = false
  /** Extra margin for the average frame, for a sender that expects to be busy. */
  reserveMs = 0
  readonly #target: SendAheadTarget
  readonly #batchMs: number
  /**
   * The sum of all corrections so far, and its value when each sequence number was sent. Margins are stored
   * with that value subtracted, so that feedback from before and after a correction can be compared.
   */
  #advancedMs = 0
  readonly #advancedAt = new Float64Array(SEQUENCE_MODULUS)
  readonly #tightest = new WindowedMinimum(HISTORY.periods, HISTORY.dips)
  #recent: number[] = []
  /** The moving average of the margins. */
  #usual = 0
  #frames = 0
  #headroomMs = 0
  /** Headroom that has been given back, and that resampling has yet to remove. It is no reason for a step. */
  #releasedMs = 0

  constructor(target: SendAheadTarget, batchMs: number) {
    this.#target = target
    this.#batchMs = batchMs
  }

  /** Extra margin for the tightest frames, while later ones than any so far are likely. */
  set headroomMs(ms: number) {
    this.#releasedMs = Math.max(0, this.#releasedMs + this.#headroomMs - ms)
    this.#headroomMs = ms
  }

  /** Call for each frame that is sent. Returns its sequence number. */
  nextSequence(): number {
    const sequence = this.#frames++ % SEQUENCE_MODULUS
    if ((this.#frames * this.#batchMs) % HISTORY.periodMs < this.#batchMs) this.#tightest.nextPeriod()
    this.#advancedAt[sequence] = this.#advancedMs += this.rate * this.#batchMs
    return sequence
  }

  /** Returns the step to make at once, in milliseconds. Positive means sending earlier. */
  handleFeedback(sequence: number, arrivalMarginMs: number): number {
    const margin = arrivalMarginMs - this.#advancedAt[sequence]!
    if (this.#recent.push(margin) > RECENT_REPORTS) this.#recent.shift()
    if (this.#recent.length < RECENT_REPORTS) return 0
    const { slackMs } = this.#target
    const marginMs = this.#target.marginMs + this.#headroomMs
    const sorted = this.#recent.toSorted((a, b) => a - b).map((one) => one + this.#advancedMs)
    const [worst, middle, best] = [sorted[0]!, sorted[RECENT_REPORTS >> 1]!, sorted[RECENT_REPORTS - 1]!]
    const usualTarget = Math.max(marginMs, this.#target.marginMs + this.reserveMs)
    // If all frames are late, and no backlog is clearing, the path or the microphone's delay has grown.
    const catchingUp = margin - this.#recent[0]! > 2 * this.#batchMs
    const isFarAhead = worst - this.#releasedMs > usualTarget + MAX_JITTER_MS + (slackMs ?? 0)
    if (!this.settled || (best < 0 && !catchingUp) || isFarAhead)
      return this.#restart(usualTarget - middle, middle)

    if (margin > this.#usual - MAX_JITTER_MS) {
      this.#tightest.add(margin)
      this.#usual += (margin - this.#usual) / 16
    }
    const wantedMs = Math.max(marginMs - this.#tightest.level, usualTarget - this.#usual) - this.#advancedMs
    this.#releasedMs = Math.min(this.#releasedMs, Math.max(0, -wantedMs))
    // Where stalls recur, earliness that is removed now would soon have to be regained.
    const patienceMs = 2 * this.#headroomMs
    const stepBack = wantedMs + this.#releasedMs < -(slackMs ?? DELAY.stepMs + patienceMs)
    if (stepBack || (slackMs !== undefined && wantedMs > (3 / 4) * marginMs)) return this.#step(wantedMs)
    if (slackMs === undefined) this.rate = rateFor(wantedMs, DELAY.beyondMs + patienceMs)
    return 0
  }

  #restart(stepMs: number, usualMs: number): number {
    this.settled = true
    this.#usual = usualMs - this.#advancedMs
    this.#tightest.clear()
    this.#recent = []
    return this.#step(stepMs)
  }

  #step(ms: number): number {
    this.rate = 0
    this.#advancedMs += Math.round(ms)
    return Math.round(ms)
  }
}

function rateFor(wantedMs: number, slowlyMs: number): number {
  if (wantedMs >= 0) return Math.min(ADVANCE.maxRate, wantedMs / ADVANCE.timeMs)
  const beyondMs = Math.max(0, -wantedMs - slowlyMs)
  return -Math.min(DELAY.maxRate, -wantedMs / DELAY.timeMs + beyondMs / DELAY.beyondTimeMs)
}
