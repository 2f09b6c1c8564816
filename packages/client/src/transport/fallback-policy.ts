/** With no frame for this long, a media socket is asked for. It is asked for again after `AGAIN_MS`. */
const SILENCE_MS = 1500
const AGAIN_MS = 4000
/** The socket is closed once WebRTC has brought frames beside it for this long. */
const PROVEN_MS = 2000
/** The wait before WebRTC is tried again doubles, since Chrome allows a page only 500 peer connections. */
const RETRY = { firstMs: 10_000, longestMs: 300_000 }

export type FallbackStep = 'open-socket' | 'close-socket' | 'retry-webrtc'

/** Decides when frames go over a WebSocket, and when back over WebRTC. It looks only at when frames arrive. */
export class FallbackPolicy {
  /** Whether the latest frames have come by the socket alone. */
  usesSocket = false
  #requestedAt: number | undefined
  #lastFrameAt = 0
  /** The current run of frames by WebRTC. */
  #webRtc = { from: 0, to: -Infinity }
  #retry = { at: 0, afterMs: RETRY.firstMs }

  /** Call on each new connection to a server. A client that needed the socket on the last asks for it at once. */
  start(now: number): void {
    this.#requestedAt = undefined
    this.#lastFrameAt = this.usesSocket ? -Infinity : now
  }

  /** Call when WebRTC is missing or has failed, so that there is nothing to wait for. */
  handleFailure(): void {
    if (!this.usesSocket) this.#lastFrameAt = -Infinity
  }

  handleFrame(bySocket: boolean, now: number): void {
    this.#lastFrameAt = now
    const isRunning = now - this.#webRtc.to < SILENCE_MS
    if (!bySocket) this.#webRtc = { from: isRunning ? this.#webRtc.from : now, to: now }
    this.usesSocket = bySocket && !isRunning
    if (!bySocket && now - this.#webRtc.from > RETRY.longestMs) this.#retry.afterMs = RETRY.firstMs
  }

  nextStep(now: number): FallbackStep | undefined {
    if (now - this.#lastFrameAt > SILENCE_MS) {
      if (now - (this.#requestedAt ?? -Infinity) < AGAIN_MS) return undefined
      this.#requestedAt = now
      this.#retry.at = now + this.#retry.afterMs
      return 'open-socket'
    }
    if (this.#requestedAt === undefined) return undefined
    if (this.usesSocket) return now < this.#retry.at ? undefined : this.#retryWebRtc(now)
    if (this.#webRtc.to - Math.max(this.#webRtc.from, this.#requestedAt) < PROVEN_MS) return undefined
    this.#requestedAt = undefined
    return 'close-socket'
  }

  #retryWebRtc(now: number): FallbackStep {
    const afterMs = Math.min(2 * this.#retry.afterMs, RETRY.longestMs)
    this.#retry = { at: now + afterMs, afterMs }
    return 'retry-webrtc'
  }
}
