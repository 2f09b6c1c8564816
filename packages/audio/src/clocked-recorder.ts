import type { FrameShape } from './framer.ts'
import { Recorder } from './recorder.ts'

/** How far the ticks may differ from the clock, and how long a backlog of late frames may take to drain. */
const TOLERANCE_MS = 1000

/** A stretch of a recording for which no frame came. */
export interface Gap {
  atMs: number
  ms: number
}

export interface ClockedRecorderOptions {
  shape: FrameShape
  sampleRate: number
  write(samples: Int16Array): void
  /** Called as each gap ends. */
  gap(gap: Gap): void
}

/**
 * Records frames so that the recording is as long as the time since its first frame. Ticks come from the
 * server, so they place frames only while they agree with the local clock. An `index` counts recorded frames.
 */
export class ClockedRecorder {
  readonly #recorder: Recorder
  readonly #frameMs: number
  readonly #tolerance: number
  readonly #report: (gap: Gap) => void
  #startedAt: number | undefined
  /** A frame's index minus its tick. */
  #offset: number | undefined
  #newest = { index: -1, at: -Infinity }
  #lateSince: number | undefined
  #written = 0
  #gapFrom: number | undefined
  #lastMissing = -1

  constructor(options: ClockedRecorderOptions) {
    const { shape, sampleRate } = options
    this.#frameMs = (1000 * shape.frameSamples) / sampleRate
    this.#tolerance = Math.ceil(TOLERANCE_MS / this.#frameMs)
    this.#report = (gap) => options.gap(gap)
    const write = (samples: Int16Array): void => {
      if (this.#written > this.#lastMissing) this.#endGap()
      this.#written++
      options.write(samples)
    }
    this.#recorder = new Recorder(shape, sampleRate, write, (index) => {
      this.#gapFrom ??= index
      this.#lastMissing = index
    })
  }

  /** `now` is in milliseconds, on a steady clock. */
  insert(tick: number, samples: Float32Array, now: number): void {
    this.#startedAt ??= now
    const due = this.#indexAt(now)
    if (this.#offset === undefined || !this.#trusts(tick + this.#offset, due, now)) {
      const free = Math.max(due, this.#newest.index + 1)
      if (free > due + this.#tolerance) return
      this.#offset = free - tick
      this.#lateSince = undefined
    }
    const index = tick + this.#offset
    if (index < this.#written) return
    if (index > this.#newest.index + this.#tolerance) this.#recorder.writeUntil(index)
    if (index > this.#newest.index) this.#newest = { index, at: now }
    this.#recorder.insert(index, samples)
  }

  /** Call when the connection is lost, since the next may count its ticks from anywhere. */
  interrupt(): void {
    this.#offset = undefined
  }

  /** Writes what is left. If sound stopped coming before `now`, that is a gap too. */
  finish(now: number): void {
    this.#recorder.flush()
    const due = this.#indexAt(now)
    if (due > this.#written + this.#tolerance) this.#recorder.writeUntil(due)
    this.#endGap()
  }

  /** Whether a tick is plausible. Late frames are trusted briefly, since they may be a draining backlog. */
  #trusts(index: number, due: number, now: number): boolean {
    if (index >= due - this.#tolerance) {
      this.#lateSince = undefined
      return index <= due + this.#tolerance
    }
    this.#lateSince ??= now
    const since = index > this.#newest.index ? this.#lateSince : Math.min(this.#lateSince, this.#newest.at)
    return now - since <= TOLERANCE_MS
  }

  #indexAt(now: number): number {
    return Math.round((now - (this.#startedAt ?? now)) / this.#frameMs)
  }

  #endGap(): void {
    if (this.#gapFrom === undefined) return
    this.#report({ atMs: this.#gapFrom * this.#frameMs, ms: (this.#written - this.#gapFrom) * this.#frameMs })
    this.#gapFrom = undefined
  }
}
