/** The queueing delay that an upload may add to the leader's own sound. */
const TARGET_QUEUE_MS = 6
/** The uplink's rate is taken to be the highest in this time. A busy mixer only makes it look lower. */
const RATE_WINDOW_MS = 1000
/** With one piece, the uplink would be idle for each round trip, and could never show that it has room for more. */
const MIN_WINDOW = 2
const MAX_WINDOW = 256
const SMOOTHING = 1 / 32

/**
 * The congestion window for mask uploads. As in BBR, it allows the bandwidth-delay product in flight, and a
 * little more, which fills the uplink and not its queue. Acknowledgements drive it, so it needs no timer.
 */
export class UploadPacer {
  readonly #inFlight: { sentAt: number; ahead: number }[] = []
  #rates: { at: number; piecesPerMs: number }[] = []
  #minRoundTripMs = Infinity
  #window = 1
  #msPerPiece: number | undefined
  #acknowledgedAt = 0

  /** The pace of the last few dozen pieces, leaving out time in which none was on its way. */
  get piecesPerMs(): number {
    return this.#msPerPiece === undefined ? 0 : 1 / this.#msPerPiece
  }

  get hasRoom(): boolean {
    return this.#inFlight.length + 1 <= this.#window
  }

  sent(now: number): void {
    this.#inFlight.push({ sentAt: now, ahead: this.#inFlight.length })
  }

  acknowledged(now: number): void {
    const piece = this.#inFlight.shift()
    if (!piece) return
    const tookMs = now - Math.max(piece.sentAt, this.#acknowledgedAt)
    this.#msPerPiece = SMOOTHING * tookMs + (1 - SMOOTHING) * (this.#msPerPiece ?? tookMs)
    this.#acknowledgedAt = now
    const roundTripMs = Math.max(1, now - piece.sentAt)
    this.#minRoundTripMs = Math.min(this.#minRoundTripMs, roundTripMs)
    const piecesPerMs = (piece.ahead + 1) / roundTripMs
    this.#rates = this.#rates.filter(
      (rate) => rate.at > now - RATE_WINDOW_MS && rate.piecesPerMs > piecesPerMs,
    )
    this.#rates.push({ at: now, piecesPerMs })

    const fitting = 1 + this.#rates[0]!.piecesPerMs * (this.#minRoundTripMs + TARGET_QUEUE_MS)
    // One acknowledgement releases at most two pieces, so that no upload starts with a burst.
    this.#window = Math.min(Math.max(MIN_WINDOW, fitting), this.#inFlight.length + 2, MAX_WINDOW)
  }
}
