import { WindowedMinimum } from '@sotto/audio'
import { SEQUENCE_MODULUS } from '@sotto/protocol'

export interface SendAheadTarget {
  /** How long before their tick the tightest frames should reach the mixer. */
  marginMs: number
  /** With this, sound is never resampled, and so stays exact. Timing changes in steps, and this much spare is left alone. */
  slackMs?: number
}

/** The tightest frames are looked for over six seconds. One burst can touch two periods. */
const HISTORY = { periodMs: 500, periods: 12, dips: 2 }
const RECENT = 5
/** Jitter beyond this is not covered: those frames are given up. */
const MAX_COVER_MS = 110
/** A difference is made up in about so many milliseconds, at a rate of at most so much. Lateness is the urgent one. */
const GAIN = { timeMs: 2000, mostRate: 0.02 }
const GIVE = { timeMs: 8000, beyondMs: 4, beyondTimeMs: 1500, mostRate: 0.02, stepMs: 60 }

/**
 * Keeps a sender's frames just early enough, from the mixer's reports of arrival times alone. Small differences, and
 * with them the drift between two clocks, are made up by resampling. Only large ones cost a step.
 */
export class SendTiming {
  /** Milliseconds of lead being gained in each millisecond. */
  rate = 0
  /** Whether the first step has been made. */
  settled = false
  /** Lead that the usual frame keeps in hand, beyond what arrivals call for. */
  reserveMs = 0
  readonly #target: SendAheadTarget
  readonly #batchMs: number
  /** All the lead gained so far, and what it was when each sequence left. Leads below are kept without it. */
  #gainedMs = 0
  readonly #gainedAt = new Float64Array(SEQUENCE_MODULUS)
  readonly #tightest = new WindowedMinimum(HISTORY.periods, HISTORY.dips)
  #recent: number[] = []
  #usual = 0
  #frames = 0

  constructor(goal: SendAheadTarget, batchMs: number) {
    this.#target = goal
    this.#batchMs = batchMs
  }

  /** Call for each frame that is sent. Gives its sequence. */
  sequence(): number {
    const sequence = this.#frames++ % SEQUENCE_MODULUS
    if ((this.#frames * this.#batchMs) % HISTORY.periodMs < this.#batchMs) this.#tightest.nextPeriod()
    this.#gainedAt[sequence] = this.#gainedMs += this.rate * this.#batchMs
    return sequence
  }

  /** Gives the milliseconds by which frames should step earlier now. Negative is later. */
  handleFeedback(sequence: number, arrivalMarginMs: number): number {
    const lead = arrivalMarginMs - this.#gainedAt[sequence]!
    if (this.#recent.push(lead) > RECENT) this.#recent.shift()
    if (this.#recent.length < RECENT) return 0
    const { marginMs, slackMs } = this.#target
    const sorted = this.#recent.toSorted((a, b) => a - b).map((one) => one + this.#gainedMs)
    const [worst, middle, best] = [sorted[0]!, sorted[RECENT >> 1]!, sorted[RECENT - 1]!]
    const usualGoal = marginMs + this.reserveMs
    // Frames that are all late, and are not a backlog that is catching up, have a longer path or a later microphone.
    const catchingUp = lead - this.#recent[0]! > 2 * this.#batchMs
    if (!this.settled || (best < 0 && !catchingUp) || worst > usualGoal + MAX_COVER_MS + (slackMs ?? 0))
      return this.#restart(usualGoal - middle, middle)

    if (lead > this.#usual - MAX_COVER_MS) {
      this.#tightest.add(lead)
      this.#usual += (lead - this.#usual) / 16
    }
    const wantedMs = Math.max(marginMs - this.#tightest.level, usualGoal - this.#usual) - this.#gainedMs
    const stepBack = wantedMs < -(slackMs ?? GIVE.stepMs)
    if (stepBack || (slackMs !== undefined && wantedMs > (3 / 4) * marginMs)) return this.#step(wantedMs)
    if (slackMs === undefined) this.rate = rateFor(wantedMs)
    return 0
  }

  #restart(stepMs: number, usualMs: number): number {
    this.settled = true
    this.#usual = usualMs - this.#gainedMs
    this.#tightest.clear()
    this.#recent = []
    return this.#step(stepMs)
  }

  #step(ms: number): number {
    this.rate = 0
    this.#gainedMs += Math.round(ms)
    return Math.round(ms)
  }
}

function rateFor(wantedMs: number): number {
  if (wantedMs >= 0) return Math.min(GAIN.mostRate, wantedMs / GAIN.timeMs)
  const beyondMs = Math.max(0, -wantedMs - GIVE.beyondMs)
  return -Math.min(GIVE.mostRate, -wantedMs / GIVE.timeMs + beyondMs / GIVE.beyondTimeMs)
}
