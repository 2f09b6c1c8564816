// Where WebRTC does not connect, frames go over a WebSocket of their own, so that no message waits behind them.
import { z } from 'zod'
import type { Lane } from './fec.ts'
import { LIMITS } from './limits.ts'

/** Relative to the mixer's address. */
export const MEDIA_SOCKET_PATH = 'ws/media'

/** Opens one media socket. It travels as the WebSocket's subprotocol, which proxies do not log. */
export const MediaSocketToken = z.string().regex(/^[0-9a-f]{32}$/)

const ACKNOWLEDGEMENT = new Uint8Array(1)
/** Also what is assumed until one has been measured. */
const MAX_ROUND_TRIP_MS = 600

/**
 * One end of a media socket. TCP would queue frames without bound, and the system's buffers hide that. So each
 * message is acknowledged, and once one is overdue, frames are dropped until the queue has emptied.
 */
export class SocketLane {
  readonly #write: Lane
  /** For each message that has not been acknowledged. One that was sent `alone` shows the path's own delay. */
  readonly #inFlight: { sentAt: number; alone: boolean }[] = []
  #roundTripMs = MAX_ROUND_TRIP_MS
  #draining = false
  #owed = 0

  constructor(write: Lane) {
    this.#write = write
  }

  /** Returns undefined if a frame that is sent now would be late. */
  laneAt(now: number): Lane | undefined {
    const [oldest] = this.#inFlight
    this.#draining =
      oldest !== undefined && (this.#draining || now - oldest.sentAt > this.#roundTripMs + LIMITS.staleMs)
    if (this.#draining) return undefined
    return (bytes) => {
      this.#inFlight.push({ sentAt: now, alone: this.#inFlight.length === 0 })
      this.#write(bytes)
    }
  }

  /** Acknowledges what has been received. The caller chooses when, since the other end can time it. */
  acknowledge(): void {
    for (; this.#owed > 0; this.#owed--) this.#write(ACKNOWLEDGEMENT)
  }

  /** Returns false for an acknowledgement that was due. The caller must handle all else as a frame. */
  receive(bytes: Uint8Array, now: number): boolean {
    if (bytes.length !== ACKNOWLEDGEMENT.length) {
      this.#owed++
      return true
    }
    const message = this.#inFlight.shift()
    if (!message) return true
    this.#roundTripMs = Math.min(now - message.sentAt, message.alone ? MAX_ROUND_TRIP_MS : this.#roundTripMs)
    return false
  }
}
