/** So many losses within this time call for lanes. */
const TROUBLE = { losses: 2, withinMs: 6000 }
/** Losses this close together are one. */
const SAME_LOSS_MS = 150
/** What is missed around a stall or an outage is not the kind of loss that lanes mend, and they would add to the load. */
const AFTER_PAUSE_MS = 200
/** Lanes go when fewer than this share of frames has needed them, over a time that doubles if they are soon back. */
const CLEAN = { share: 0.02, firstMs: 20_000, longestMs: 320_000 }
/** If more than this share of frames is lost with them, the line is too slow, and parity only makes it worse. */
const FUTILE = { share: 0.4, afterMs: 8000, pauseMs: 60_000 }

/** What came with one frame. None of it depends on what the frame holds. */
export interface FrameObservation {
  /** How many frames before it have not come. */
  skipped: number
  /** Parity was needed, or the mixer reports loss on the way up. */
  damaged: boolean
  /** Before it, nothing at all had come for longer than a frame may live. */
  afterPause?: boolean
}

/** Decides whether a link should have more than one lane. Its time is counted in the mixer's ticks. */
export class LanePolicy {
  wantsLanes = false
  readonly #batchMs: number
  #nowMs = 0
  #lossesAt: number[] = []
  #notBefore = 0
  #pausedAt = -Infinity
  #cleanMs = CLEAN.firstMs
  #droppedAt = -Infinity
  #spell = { frames: 0, skipped: 0, damaged: 0 }
  #jammedAt = -Infinity

  constructor(batchMs: number) {
    this.#batchMs = batchMs
  }

  observe({ skipped, damaged, afterPause }: FrameObservation): void {
    // An outage is one loss, however long.
    const gap = Math.min(skipped, 5)
    this.#nowMs += (1 + gap) * this.#batchMs
    if (afterPause) this.#pausedAt = this.#nowMs
    const lost = this.#nowMs - this.#pausedAt > AFTER_PAUSE_MS ? gap + Number(damaged) : 0
    if (this.wantsLanes) this.#review(gap, lost)
    else if (lost > 0) this.#noteLoss()
  }

  /** The channel had to be replaced. Lanes that let no frame through show themselves only in this way. */
  handleStall(): void {
    if (!this.wantsLanes) return
    if (this.#nowMs - this.#jammedAt < FUTILE.afterMs) this.#giveUp()
    this.#jammedAt = this.#nowMs
  }

  #noteLoss(): void {
    const now = this.#nowMs
    if (now - (this.#lossesAt.at(-1) ?? -Infinity) < SAME_LOSS_MS) return
    this.#lossesAt = [...this.#lossesAt.filter((at) => now - at < TROUBLE.withinMs), now]
    if (this.#lossesAt.length < TROUBLE.losses || now < this.#notBefore) return
    const soonBack = now - this.#droppedAt < 2 * this.#cleanMs
    this.#cleanMs = soonBack ? Math.min(CLEAN.longestMs, 2 * this.#cleanMs) : CLEAN.firstMs
    this.#switch(true)
  }

  #review(skipped: number, lost: number): void {
    const spell = this.#spell
    spell.frames += 1 + skipped
    spell.skipped += skipped
    spell.damaged += lost
    const spellMs = spell.frames * this.#batchMs
    if (spellMs >= FUTILE.afterMs && spell.skipped > FUTILE.share * spell.frames) {
      this.#giveUp()
    } else if (spellMs >= this.#cleanMs) {
      this.#switch(spell.damaged >= CLEAN.share * spell.frames)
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
    this.#spell = { frames: 0, skipped: 0, damaged: 0 }
  }
}
