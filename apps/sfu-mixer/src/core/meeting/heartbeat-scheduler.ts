import { HEARTBEAT_MS } from '@sotto/protocol'
import type { MeetingContext } from './meeting-context.ts'

const HALF_PERIOD_MS = HEARTBEAT_MS / 2
/** Above this many speakers, or members of the audience, they take turns to send the leader a status. */
const STATUSES_PER_HEARTBEAT = 256
const MAX_TURNS = { speakers: 4, audience: 16 }

/**
 * Sends the heartbeats that ask members for a status, and says when to ask the leader for a snapshot, which
 * is halfway between two heartbeats. The server keeps this time because a hidden tab's timers are throttled.
 */
export class HeartbeatScheduler {
  deadline: number
  readonly #meeting: MeetingContext
  readonly #requestSnapshot: () => void
  #halfPeriods: number

  /** `ageMs` is the time since tick 0, so that every node of a cluster has the same phase. */
  constructor(meeting: MeetingContext, ageMs: number, requestSnapshot: () => void) {
    this.#meeting = meeting
    this.#requestSnapshot = requestSnapshot
    this.#halfPeriods = Math.max(0, Math.floor(ageMs / HALF_PERIOD_MS))
    this.deadline = meeting.origin + (this.#halfPeriods + 1) * HALF_PERIOD_MS
  }

  advance(now: number): void {
    if (now < this.deadline) return
    const missed = Math.floor((now - this.deadline) / HALF_PERIOD_MS)
    this.deadline += HALF_PERIOD_MS * (1 + missed)
    // After a stall, a single server goes on where it stopped, but a node has to stay in phase.
    if (this.#meeting.cluster) this.#halfPeriods += missed
    if (this.#halfPeriods++ % 2 === 1) this.#sendHeartbeats()
    else this.#requestSnapshot()
  }

  #sendHeartbeats(): void {
    const { seats, mixing, here, elsewhere } = this.#meeting
    const speakers = here.speakers + elsewhere.speakers
    const counts = { speakers, audience: here.people + elsewhere.people - speakers }
    for (const seat of seats.all) {
      const group = mixing.mixer.audience.has(seat.number) ? 'audience' : 'speakers'
      const turns = Math.min(MAX_TURNS[group], Math.ceil(counts[group] / STATUSES_PER_HEARTBEAT) || 1)
      // A turn depends only on seat numbers and head counts, and never on who is speaking.
      const statusDue = (seat.number + (this.#halfPeriods >> 1)) % turns === 0
      seat.recordSent = false
      seat.send({ type: 'heartbeat', quiet: !statusDue || undefined })
    }
  }
}
