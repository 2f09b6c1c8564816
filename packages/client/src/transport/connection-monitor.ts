import { type FrameHeader, type IceProtocol, lanesFor, lanesHelp, LIMITS } from '@sotto/protocol'
import type { StreamTiming } from './demultiplex.ts'
import { FallbackPolicy } from './fallback-policy.ts'
import { LanePolicy, MAX_GAP } from './lane-policy.ts'
import type { ArrivalStats, MediaRoute } from './network.ts'

/** With no frame for this long, the connection counts as down. */
const DOWN_MS = 1200
/** After an outage SCTP can wait many seconds before it retransmits, so a new channel is quicker. */
const RENEW_AFTER_MS = 400
/** The share of lost frames is a moving average over about this long. */
const LOSS_MEMORY_MS = 4000
const POOR_SHARE = 0.15
/** An upload of masks counts as going on for this long after each piece. */
const UPLOAD_MS = 2000

/** The connection's state and totals. They depend on which frames arrive, never on what the frames hold. */
export interface ConnectionStats {
  /** `poor` while many frames are lost, and `down` while none comes. */
  state: 'good' | 'poor' | 'down'
  transport: MediaRoute | undefined
  lanes: number
  /** Frames that came in order. `framesMissed` counts those that were overtaken or never came. */
  frames: number
  framesMissed: number
  bytesUp: number
  bytesDown: number
}

/** Measures loss on the incoming frames, and decides how many lanes to use and when the channel is stuck. */
export class ConnectionMonitor {
  readonly fallback = new FallbackPolicy()
  iceProtocol: IceProtocol | undefined
  /** This client sends no frames, so the lack of feedback about them is no sign of a broken uplink. */
  listenOnly = false
  readonly #totals = { lanes: 1, frames: 0, framesMissed: 0, bytesUp: 0, bytesDown: 0 }
  #batchMs = 0
  #ticksVaryByEpoch = false
  #epoch = 0
  #policy: LanePolicy | undefined
  #frameBytes = 0
  #newestTick: number | undefined
  #lossShare = 0
  #paused = false
  #damaged = false
  #lastFrameAt: number | undefined
  /** When this channel was last seen to work. Once the mixer has given feedback, only feedback counts. */
  #workingAt: number | undefined
  #expectsFeedback = false
  #suspectSince: number | undefined
  #uploadedAt = -Infinity

  get transport(): MediaRoute | undefined {
    return this.fallback.usesSocket ? 'websocket' : this.iceProtocol
  }

  /** TCP loses nothing, so it needs no extra lanes. */
  get lanesWanted(): number {
    const useful = this.iceProtocol !== 'tcp' && !this.fallback.usesSocket && lanesHelp(this.#frameBytes)
    return this.#policy?.wantsLanes && useful ? lanesFor(this.#frameBytes) : 1
  }

  stats(now: number): ConnectionStats {
    const down = now - (this.#lastFrameAt ?? now) > DOWN_MS
    const state = down ? 'down' : this.#lossShare > POOR_SHARE ? 'poor' : 'good'
    return { state, transport: this.transport, ...this.#totals }
  }

  /** Call for each new media channel. What has been learned about the network is kept. */
  startChannel({ batchMs, ticksVaryByEpoch = false }: StreamTiming): void {
    this.#ticksVaryByEpoch = ticksVaryByEpoch
    this.#batchMs = batchMs
    this.#policy ??= new LanePolicy(this.#batchMs)
    if (this.#suspectSince !== undefined) this.#policy.handleStall()
    this.#newestTick = this.#workingAt = this.#suspectSince = undefined
    this.#expectsFeedback = false
  }

  /** An upload holds up frames as a busy processor does, and lanes would take the uplink that it needs. */
  handleUpload(now: number): void {
    this.#uploadedAt = now
  }

  /** Counts a frame's bytes without judging the connection by it, as is right for a side stream. */
  countTraffic(frameBytes: number, arrival: ArrivalStats | undefined): void {
    const totals = this.#totals
    totals.lanes = Math.max(1, arrival?.lanes ?? 1)
    totals.bytesUp += arrival?.bytesUp ?? 0
    totals.bytesDown += arrival?.bytesDown ?? frameBytes
    this.#damaged ||= arrival?.damaged === true
  }

  observe(
    { epoch, tick, uplinkLoss, arrivalMarginMs }: FrameHeader,
    frameBytes: number,
    arrival: ArrivalStats | undefined,
    now: number,
  ): void {
    const totals = this.#totals
    this.fallback.handleFrame(arrival?.bySocket ?? false, now)
    this.#frameBytes = frameBytes
    this.#paused ||= now - (this.#lastFrameAt ?? now) > this.#batchMs + LIMITS.staleMs
    this.#lastFrameAt = now
    this.#expectsFeedback = !this.listenOnly && (this.#expectsFeedback || arrivalMarginMs !== undefined)
    if (arrivalMarginMs !== undefined || !this.#expectsFeedback)
      [this.#workingAt, this.#suspectSince] = [now, undefined]
    this.countTraffic(frameBytes, arrival)

    if (this.#ticksVaryByEpoch && epoch !== this.#epoch) [this.#epoch, this.#newestTick] = [epoch, undefined]
    const skipped = tick - (this.#newestTick ?? tick - 1) - 1
    if (skipped < 0) return
    this.#newestTick = tick
    totals.frames++
    totals.framesMissed += skipped
    const share = this.#batchMs / LOSS_MEMORY_MS
    this.#lossShare =
      (this.#lossShare + share * Math.min(skipped, MAX_GAP) * (1 - this.#lossShare)) * (1 - share)
    this.#policy?.observe({
      skipped,
      damaged: uplinkLoss === true || this.#damaged,
      afterPause: this.#paused,
      busy: arrival?.busy || now - this.#uploadedAt < UPLOAD_MS,
    })
    this.#paused = this.#damaged = false
  }

  /**
   * Whether to replace the media channel. Call it when the socket shows that the server can be reached. Two
   * calls some time apart must agree, in case it was only the page that had stalled.
   */
  isStuck(now: number): boolean {
    if (now - (this.#workingAt ?? now) < DOWN_MS) return false
    return now - (this.#suspectSince ??= now) >= RENEW_AFTER_MS
  }
}
