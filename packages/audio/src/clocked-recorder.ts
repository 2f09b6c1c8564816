import type { FrameShape } from './framer.ts'
import { Recorder } from './recorder.ts'

/** How far the ticks may stray from the clock, and how long a backlog of late frames may take to pass. */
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
 * A recording that is as long as the time since its first frame. Ticks come from the server, so they place frames only
 * while they agree with the recorder's own clock. Here a `slot` is a frame's place in the recording.
 */
export class ClockedRecorder {
  readonly #recorder: Recorder
  readonly #frameMs: number
  readonly #tolerance: number
  readonly #report: (gap: Gap) => void
  #startedAt: number | undefined
  /** A frame's slot, less its tick. */
  #offset: number | undefined
  #newest = { slot: -1, at: -Infinity }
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
    this.#recorder = new Recorder(shape, sampleRate, write, (slot) => {
      this.#gapFrom ??= slot
      this.#lastMissing = slot
    })
  }

  /** `now` is in milliseconds, on a steady clock. */
  insert(tick: number, samples: Float32Array, now: number): void {
    this.#startedAt ??= now
    const due = this.#slotAt(now)
    if (this.#offset === undefined || !this.#trusts(tick + this.#offset, due, now)) {
      const free = Math.max(due, this.#newest.slot + 1)
      if (free > due + this.#tolerance) return
      this.#offset = free - tick
      this.#lateSince = undefined
    }
    const slot = tick + this.#offset
    if (slot < this.#written) return
    if (slot > this.#newest.slot + this.#tolerance) this.#recorder.writeUntil(slot)
    if (slot > this.#newest.slot) this.#newest = { slot, at: now }
    this.#recorder.insert(slot, samples)
  }

  /** Call when the connection is lost, since the next may count its ticks from anywhere. */
  interrupt(): void {
    this.#offset = undefined
  }

  /** Writes what is left. If sound stopped coming before `now`, that is a gap too. */
  finish(now: number): void {
    this.#recorder.flush()
    const due = this.#slotAt(now)
    if (due > this.#written + this.#tolerance) this.#recorder.writeUntil(due)
    this.#endGap()
  }

  /** A backlog is late and soon over, and its frames belong where their ticks say. */
  #trusts(slot: number, due: number, now: number): boolean {
    if (slot >= due - this.#tolerance) {
      this.#lateSince = undefined
      return slot <= due + this.#tolerance
    }
    this.#lateSince ??= now
    const since = slot > this.#newest.slot ? this.#lateSince : Math.min(this.#lateSince, this.#newest.at)
    return now - since <= TOLERANCE_MS
  }

  #slotAt(now: number): number {
    return Math.round((now - (this.#startedAt ?? now)) / this.#frameMs)
  }

  #endGap(): void {
    if (this.#gapFrom === undefined) return
    this.#report({ atMs: this.#gapFrom * this.#frameMs, ms: (this.#written - this.#gapFrom) * this.#frameMs })
    this.#gapFrom = undefined
  }
}
