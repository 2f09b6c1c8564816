import { FrameStore } from './frame-store.ts'
import type { FrameShape } from './framer.ts'
import { LossConcealer } from './loss-concealer.ts'
import { clamp } from './pcm.ts'
import { bestLag, PERIOD_MS } from './pitch.ts'
import { WindowedMinimum } from './windowed-minimum.ts'

/**
 * What a pull returned. `shortened` and `stretched` are real sound with one pitch period cut or repeated, to
 * change the delay. `concealed` replaces a missing frame and fades to `silent`. `idle` is before any frame.
 */
export type PullOutcome = 'played' | 'shortened' | 'stretched' | 'concealed' | 'silent' | 'idle'

/** How long before their turn the latest frames should arrive. */
const MARGIN_MS = 5
/** Arrivals are remembered for six seconds. Two low periods are ignored, as one burst can span two. */
const HISTORY = { periodMs: 500, periods: 12, dips: 2 }
/** A frame later than this is stale: it is dropped, not waited for. */
const MAX_WAIT_MS = 120
const MAX_DELAY_MS = 300
/** The longest that a typical frame is held, apart from headroom. Jitter beyond this is concealed instead. */
const MAX_COVER_MS = 110
/** Frames that stay stale this long mean a longer path. Staler ones may be a slow backlog, so wait longer. */
const NEW_PATH = { leastMs: 1000, timesLateness: 4 }
/** Excess delay up to `inPause` is left to drift correction. Up to `inSound` it is cut only in a pause. */
const TOLERATED_MS = { inPause: 4, inSound: 20 }
const PAUSE_LEVEL = 0.004
/** The time between two cuts or repeats, and from waiting for a late frame to the next cut. */
const COOLDOWN_MS = { inPause: 10, inSound: 50, afterWait: 400 }
const CORRELATION_MS = 6
/** Drift correction would remove an error in `timeMs`, but changes the speed too little to be heard. */
const DRIFT = { timeMs: 4000, most: 0.003 }

/**
 * An adaptive jitter buffer: it orders frames, and plays them with as little delay as their arrival allows.
 * It has no clock, and counts time in pulls. A pull is one block, as long as the overlap. It never allocates.
 */
export class JitterBuffer {
  /** How fast pulls should come. It follows the drift between the mixer's clock and the speaker's. */
  speed = 1
  /** How long a usual frame waits here. */
  delayMs = 0
  /** Extra margin, while later frames than any so far are likely. It is built up only by drift and in pauses. */
  headroomMs = 0
  readonly #frameSamples: number
  readonly #perMs: number
  readonly #store: FrameStore
  readonly #concealer: LossConcealer
  /** How early frames arrived, in samples, adjusted to the current playback position. */
  readonly #earliness = new WindowedMinimum(HISTORY.periods, HISTORY.dips)
  readonly #window: Float32Array
  #position: number | undefined
  #newestTick = -1
  #spareMs = 0
  #nowMs = 0
  #cooldownEndMs = 0
  #staleSinceMs = Infinity
  #staleByMs = 0

  constructor(shape: FrameShape, sampleRate: number) {
    this.#frameSamples = shape.frameSamples
    this.#perMs = sampleRate / 1000
    this.#store = new FrameStore(
      shape,
      Math.ceil(((MAX_DELAY_MS + PERIOD_MS.most) * this.#perMs) / shape.frameSamples) + 3,
    )
    this.#concealer = new LossConcealer(sampleRate)
    this.#window = new Float32Array((PERIOD_MS.most + CORRELATION_MS) * this.#perMs)
  }

  /** Takes a frame and its overlap. If it `lacksVoice`, concealment is added to what it has. */
  insert(tick: number, samples: Float32Array, lacksVoice = false): void {
    const start = tick * this.#frameSamples
    const early = start - (this.#position ?? -Infinity)
    const earlyMs = early / this.#perMs
    // A frame that is this late is dropped, unless the frames before it show that the path has become longer.
    if (earlyMs < -MAX_WAIT_MS && !this.#isNewPath(-earlyMs)) return
    this.#staleSinceMs = Infinity

    if (earlyMs < -MAX_WAIT_MS || earlyMs > MAX_DELAY_MS) {
      this.#restartAt(start - 2 * MARGIN_MS * this.#perMs)
      this.#earliness.clear()
      this.delayMs = 2 * MARGIN_MS
    } else {
      this.#earliness.add(early)
      this.delayMs += (earlyMs - this.delayMs) / 8
      if (early < 0 && tick > this.#newestTick) {
        // Only concealment has been played in its place, so nothing is lost by going back for it.
        this.#restartAt(start)
        this.#lengthen(-early)
      }
    }
    const { level } = this.#earliness
    const spareMs = Math.max(level / this.#perMs - MARGIN_MS, this.delayMs - MAX_COVER_MS)
    this.#spareMs = level === Infinity ? 0 : spareMs - this.headroomMs
    this.speed = 1 + clamp(this.#spareMs / DRIFT.timeMs, -DRIFT.most, DRIFT.most)
    this.#newestTick = Math.max(this.#newestTick, tick)
    this.#store.put(tick, samples, lacksVoice)
  }

  pull(out: Float32Array): PullOutcome {
    if (this.#position === undefined) {
      out.fill(0)
      return 'idle'
    }
    this.#nowMs += out.length / this.#perMs
    if (this.#nowMs % HISTORY.periodMs === 0) this.#earliness.nextPeriod()

    const from = this.#position
    const jump = this.#nowMs < this.#cooldownEndMs ? 0 : this.#chooseJump(from)
    let totalMissing = 0
    for (let i = 0; i < out.length; i++) {
      const missing = this.#store.missingAt(from + i)
      let sample = this.#store.sampleAt(from + i)
      if (jump !== 0) sample += (this.#store.sampleAt(from + jump + i) - sample) * ((i + 0.5) / out.length)
      out[i] = this.#concealer.fill(sample, missing)
      totalMissing += missing
    }
    this.#position += out.length + jump
    if (totalMissing > out.length / 2) return this.#concealer.silent ? 'silent' : 'concealed'
    if (jump === 0) return 'played'
    this.#lengthen(-jump)
    return jump > 0 ? 'shortened' : 'stretched'
  }

  /** Samples to cut, or if negative, to repeat. */
  #chooseJump(from: number): number {
    if (Math.abs(this.#spareMs) <= TOLERATED_MS.inPause) return 0
    const window = this.#window
    const perMs = this.#perMs
    const least = PERIOD_MS.least * perMs
    const most = PERIOD_MS.most * perMs
    const cutting = this.#spareMs > 0
    if (!this.#store.read(cutting ? from : from - most, window)) return 0
    const wanted = Math.min(most, Math.floor(Math.abs(this.#spareMs) * perMs))

    const pause = isPause(window)
    this.#cooldownEndMs = this.#nowMs + (pause ? COOLDOWN_MS.inPause : COOLDOWN_MS.inSound)
    if (pause) return cutting ? wanted : -wanted
    if (this.#spareMs + this.headroomMs < -TOLERATED_MS.inPause)
      return bestLag(window, most, CORRELATION_MS * perMs, -most, -least)
    // Where stalls recur, what is cut now would soon have to be put back.
    return this.#spareMs > TOLERATED_MS.inSound + 2 * this.headroomMs
      ? bestLag(window, 0, CORRELATION_MS * perMs, least, wanted)
      : 0
  }

  /** Notes that every frame now waits so many samples longer. */
  #lengthen(samples: number): void {
    this.#earliness.raise(samples)
    this.#spareMs += samples / this.#perMs
    this.delayMs += samples / this.#perMs
  }

  #isNewPath(lateMs: number): boolean {
    const catchingUp = lateMs < this.#staleByMs - MAX_WAIT_MS / 2
    if (catchingUp || this.#staleSinceMs === Infinity) {
      this.#staleSinceMs = this.#nowMs
      this.#staleByMs = lateMs
    }
    return this.#nowMs - this.#staleSinceMs > Math.max(NEW_PATH.leastMs, NEW_PATH.timesLateness * lateMs)
  }

  #restartAt(position: number): void {
    this.#position = position
    // What is held from before has been played, or is too old to be.
    this.#store.clear()
    this.#newestTick = -1
    this.#cooldownEndMs = this.#nowMs + COOLDOWN_MS.afterWait
  }
}

function isPause(samples: Float32Array): boolean {
  for (let i = 0; i < samples.length; i++) if (Math.abs(samples[i]!) > PAUSE_LEVEL) return false
  return true
}
