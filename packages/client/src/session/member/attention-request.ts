/** A raised hand, or a call for help: its owner raises it, and they or the host lower it. */
export class AttentionRequest {
  /** What statuses report. Zero is down. */
  value = 0
  #raisings = 0
  #shown = false

  set(up: boolean): void {
    if (up === (this.value !== 0)) return
    this.value = up ? ++this.#raisings : 0
    this.#shown = false
  }

  /** Takes what a snapshot says. Down after up means that the host has lowered it. */
  handleSnapshot(up: boolean): void {
    if (this.#shown && !up) this.set(false)
    else this.#shown = up
  }

  /** A new leader has yet to hear of it, so its first snapshots lower nothing. */
  forgetShown(): void {
    this.#shown = false
  }
}
