/** A gap counts as at most this many lost frames, so that one outage does not pass for steady loss. */
export const MAX_GAP = 5
/** Extra lanes are opened after this many losses within this time. */
const TROUBLE = { losses: 2, withinMs: 6000 }
/** Losses this close together count as one. */
const SAME_LOSS_MS = 150
/** Frames missed just after a stall or an outage are not loss: lanes would not have saved them. */
const AFTER_PAUSE_MS = 200
/** Lanes close after a period with under this share of damaged frames. The period doubles if they soon reopen. */
const CLEAN = { share: 0.02, firstMs: 20_000, longestMs: 320_000 }
/** If over this share is lost even with extra lanes, the network is too slow, and parity makes it worse. */
const FUTILE = { share: 0.4, afterMs: 8000, pauseMs: 60_000 }
/** A busy processor delays and reorders packets too, and lanes add to its work. It takes so much more loss then. */
const BUSY_FACTOR = 4

/** How one frame arrived. None of this depends on what the frame holds. */
export interface FrameObservation {
  /** How many frames before it have not come. */
  skipped: number
  /** Parity was needed, or the mixer reports loss on the uplink. */
  damaged: boolean
  /** Before it, nothing had come for longer than a frame's lifetime. */
  afterPause?: boolean
  busy?: boolean
}

/** Decides from packet loss whether to use extra lanes with error correction. It counts time in ticks. */
export class LanePolicy {
  wantsLanes = false
  readonly #batchMs: number
  #nowMs = 0
  #lossesAt: number[] = []
  #notBefore = 0
  #pausedAt = -Infinity
  #cleanMs = CLEAN.firstMs
  #droppedAt = -Infinity
  #period = { frames: 0, skipped: 0, damaged: 0 }
  #stalledAt = -Infinity

  constructor(batchMs: number) {
    this.#batchMs = batchMs
  }

  observe({ skipped, damaged, afterPause, busy }: FrameObservation): void {
    const gap = Math.min(skipped, MAX_GAP)
    this.#nowMs += (1 + gap) * this.#batchMs
    if (afterPause) this.#pausedAt = this.#nowMs
    const lost = this.#nowMs - this.#pausedAt > AFTER_PAUSE_MS ? gap + Number(damaged) : 0
    const factor = busy ? BUSY_FACTOR : 1
    if (this.wantsLanes) this.#review(gap, lost / factor)
    else if (lost > 0) this.#handleLoss(TROUBLE.losses * factor)
  }

  /** Call when a stuck channel is replaced. That is the only sign of lanes that let no frame through at all. */
  handleStall(): void {
    if (!this.wantsLanes) return
    if (this.#nowMs - this.#stalledAt < FUTILE.afterMs) this.#giveUp()
    this.#stalledAt = this.#nowMs
  }

  #handleLoss(lossesNeeded: number): void {
    const now = this.#nowMs
    if (now - (this.#lossesAt.at(-1) ?? -Infinity) < SAME_LOSS_MS) return
    this.#lossesAt = [...this.#lossesAt.filter((at) => now - at < TROUBLE.withinMs), now]
    if (this.#lossesAt.length < lossesNeeded || now < this.#notBefore) return
    const soonBack = now - this.#droppedAt < 2 * this.#cleanMs
    this.#cleanMs = soonBack ? Math.min(CLEAN.longestMs, 2 * this.#cleanMs) : CLEAN.firstMs
    this.#switch(true)
  }

  #review(skipped: number, lost: number): void {
    const period = this.#period
    period.frames += 1 + skipped
    period.skipped += skipped
    period.damaged += lost
    const periodMs = period.frames * this.#batchMs
    if (periodMs >= FUTILE.afterMs && period.skipped > FUTILE.share * period.frames) {
      this.#giveUp()
    } else if (periodMs >= this.#cleanMs) {
      this.#switch(period.damaged >= CLEAN.share * period.frames)
    }
  }

  #giveUp(): void {
    this.#notBefore = this.#nowMs + FUTILE.pauseMs
    this.#switch(false)
  }

  #switch(wantsLanes: boolean): void {
    if (!wantsLanes) this.#droppedAt = this.#nowMs
    this.wantsLanes = wantsLanes
    this.#lossesAt = []
    this.#period = { frames: 0, skipped: 0, damaged: 0 }
  }
}
