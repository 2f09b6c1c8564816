import {
  type FrameHeader,
  lanesFor,
  lanesHelp,
  LIMITS,
  type IceProtocol,
} from '@sotto/protocol'
import type { StreamTiming } from './demultiplex.ts'
import { LanePolicy } from './lane-policy.ts'
import type { ArrivalStats } from './network.ts'

/** With no sound for this long the link counts as down. */
const DOWN_MS = 1200
/** After an outage SCTP can wait many seconds before it tries again. A new channel is quicker. */
const RENEW_AFTER_MS = 400
/** The share of lost frames is a mean over about this long. */
const LOSS_MEMORY_MS = 4000
const POOR_SHARE = 0.15

/** A link's state and totals, from arrivals alone. */
export interface ConnectionStats {
  /** `poor` while many frames are lost, and `down` while none comes. */
  state: 'good' | 'poor' | 'down'
  transport: IceProtocol | undefined
  lanes: number
  /** Frames that came in their turn, and those that were overtaken or never came. */
  frames: number
  framesMissed: number
  bytesUp: number
  bytesDown: number
}

/** Follows the frames of one link, and says how many lanes it should have and when its channel should be replaced. */
export class ConnectionMonitor {
  transport: IceProtocol | undefined
  /** No frames go up, so the mixer has none to report on. */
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
  /** When this channel last showed that it works: both ways, if it has ever done so. */
  #provedAt: number | undefined
  #bothWays = false
  #suspectSince: number | undefined

  /** TCP loses nothing, so it needs no lanes. */
  get lanesWanted(): number {
    const useful = this.transport !== 'tcp' && lanesHelp(this.#frameBytes)
    return this.#policy?.wantsLanes && useful ? lanesFor(this.#frameBytes) : 1
  }

  stats(now: number): ConnectionStats {
    const down = now - (this.#lastFrameAt ?? now) > DOWN_MS
    const state = down ? 'down' : this.#lossShare > POOR_SHARE ? 'poor' : 'good'
    return { state, transport: this.transport, ...this.#totals }
  }

  /** For each new channel. What has been learned about the link stays. */
  startChannel({ batchMs, ticksVaryByEpoch = false }: StreamTiming): void {
    this.#ticksVaryByEpoch = ticksVaryByEpoch
    this.#batchMs = batchMs
    this.#policy ??= new LanePolicy(this.#batchMs)
    if (this.#suspectSince !== undefined) this.#policy.handleStall()
    this.#newestTick = this.#provedAt = this.#suspectSince = undefined
    this.#bothWays = false
  }

  /** For a frame of another stream on the same lanes. */
  countTraffic(frameBytes: number, arrival: ArrivalStats | undefined): void {
    const totals = this.#totals
    totals.lanes = arrival?.lanes ?? 1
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
    this.#frameBytes = frameBytes
    this.#paused ||= now - (this.#lastFrameAt ?? now) > this.#batchMs + LIMITS.staleMs
    this.#lastFrameAt = now
    this.#bothWays = !this.listenOnly && (this.#bothWays || arrivalMarginMs !== undefined)
    if (arrivalMarginMs !== undefined || !this.#bothWays)
      [this.#provedAt, this.#suspectSince] = [now, undefined]
    this.countTraffic(frameBytes, arrival)

    if (this.#ticksVaryByEpoch && epoch !== this.#epoch) [this.#epoch, this.#newestTick] = [epoch, undefined]
    const skipped = tick - (this.#newestTick ?? tick - 1) - 1
    if (skipped < 0) return
    this.#newestTick = tick
    totals.frames++
    totals.framesMissed += skipped
    const share = this.#batchMs / LOSS_MEMORY_MS
    this.#lossShare = (this.#lossShare + share * Math.min(skipped, 5) * (1 - this.#lossShare)) * (1 - share)
    this.#policy?.observe({
      skipped,
      damaged: uplinkLoss === true || this.#damaged,
      afterPause: this.#paused,
    })
    this.#paused = this.#damaged = false
  }

  /** Call when the socket shows that the server can be reached. Two calls must agree, in case the page had stalled. */
  isStuck(now: number): boolean {
    if (now - (this.#provedAt ?? now) < DOWN_MS) return false
    return now - (this.#suspectSince ??= now) >= RENEW_AFTER_MS
  }
}
