/** A raised hand, or a request for help. Its owner raises it, and either they or the host lower it. */
export class HandOrHelpRequest {
  /** What statuses report: 0 when lowered, and a new number each time that it is raised. */
  value = 0
  #raisings = 0
  #shown = false

  set(up: boolean): void {
    if (up === (this.value !== 0)) return
    this.value = up ? ++this.#raisings : 0
    this.#shown = false
  }

  /** If a snapshot has shown it raised and a later one does not, the host has lowered it. */
  handleSnapshot(up: boolean): void {
    if (this.#shown && !up) this.set(false)
    else this.#shown = up
  }

  /** A new leader has yet to hear of it, so its first snapshots must not lower it. */
  forgetShown(): void {
    this.#shown = false
  }
}
