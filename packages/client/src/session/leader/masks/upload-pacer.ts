/** The queue that an upload may build in front of the host's own sound. */
const TARGET_QUEUE_MS = 6
/** The uplink's speed is taken to be the best seen over this long. A busy mixer or page only ever makes it look worse. */
const MEMORY_MS = 1000
const MAX_WINDOW = 256

/**
 * Decides how many pieces may be on their way: as many as the path holds, which is its speed times its shortest
 * round trip, and a few more. That fills the uplink and not its queue. Answers drive it, so it needs no timer.
 */
export class UploadPacer {
  readonly #inFlight: { sentAt: number; ahead: number }[] = []
  #speeds: { at: number; piecesPerMs: number }[] = []
  #shortestMs = Infinity
  #window = 1

  get hasRoom(): boolean {
    return this.#inFlight.length + 1 <= this.#window
  }

  sent(now: number): void {
    this.#inFlight.push({ sentAt: now, ahead: this.#inFlight.length })
  }

  acknowledged(now: number): void {
    const piece = this.#inFlight.shift()
    if (!piece) return
    const roundTripMs = Math.max(1, now - piece.sentAt)
    this.#shortestMs = Math.min(this.#shortestMs, roundTripMs)
    const piecesPerMs = (piece.ahead + 1) / roundTripMs
    this.#speeds = this.#speeds.filter(
      (speed) => speed.at > now - MEMORY_MS && speed.piecesPerMs > piecesPerMs,
    )
    this.#speeds.push({ at: now, piecesPerMs })

    const fitting = 1 + this.#speeds[0]!.piecesPerMs * (this.#shortestMs + TARGET_QUEUE_MS)
    // One answer lets at most two pieces go, so that no upload starts with a burst.
    this.#window = Math.min(fitting, this.#inFlight.length + 2, MAX_WINDOW)
  }
}
