import { HEARTBEAT_MS } from '@sotto/protocol'
import type { ConnectionStats } from '../../transport/connection-monitor.ts'
import type { Visit } from './visit.ts'
import type { VisitParts } from './visit-parts.ts'

/** The server sends the heartbeats, so the client's own clock limits how often it acts on one. */
const MIN_HEARTBEAT_GAP_MS = 0.6 * HEARTBEAT_MS
const STALLED_MS = 2 * HEARTBEAT_MS
/** A client that has lacked the mixer's current key for this long reconnects, to be sent the key again. */
const KEYLESS_RESTART_MS = 10_000
/** In a larger meeting a view is slow to build, so only snapshots cause a redraw. */
const MAX_PEOPLE_FOR_REDRAW = 256

/** The part of the view that describes the connection. */
interface ConnectionView {
  link: Pick<ConnectionStats, 'state' | 'transport'>
  serverStopping: boolean
  cutOff: boolean
}

/** Does a client's periodic work on the server's heartbeats, and keeps the view fresh if they stop. */
export class HeartbeatHandler {
  readonly #parts: VisitParts
  readonly #visit: Visit
  #lastHandledAt = -Infinity

  constructor(parts: VisitParts, visit: Visit) {
    this.#parts = parts
    this.#visit = visit
  }

  /** A `quiet` heartbeat asks for no status. */
  handle(quiet: boolean): void {
    const { member, election, liveness, serverRecords, audio, connection, elapsed } = this.#parts
    const now = (liveness.lastHeartbeatAt = elapsed())
    if (now - this.#lastHandledAt < MIN_HEARTBEAT_GAP_MS) return
    this.#lastHandledAt = now
    if (!quiet) member.sendStatus()
    const people = member.directory.roster.length
    if (this.#visit.phase === 'joined' && serverRecords.isDue(now, people))
      connection.send({ type: 'record-request' })
    election.handleHeartbeat(liveness.vacant)
    // The status has been sent and the next is not yet due, so this redraw delays neither.
    if (people <= MAX_PEOPLE_FOR_REDRAW || this.#visit.leaderAway) this.#visit.refresh()
    if (audio.keylessMs > KEYLESS_RESTART_MS && !liveness.vacant) connection.restart()
  }

  /** Shows what time alone has changed. It runs on a local timer, as a server can withhold heartbeats. */
  handleTimer(currentView: () => ConnectionView): void {
    const { connection, now, elapsed, redraw } = this.#parts
    this.#visit.microphoneController.checkAbsence({ inContact: false })
    if (elapsed() - this.#lastHandledAt > STALLED_MS) return this.#visit.refresh()
    const { link, serverStopping, cutOff } = currentView()
    const { state, transport } = connection.monitor.stats(now())
    const serverChanged = serverStopping !== connection.draining || cutOff !== connection.cutOff
    if (serverChanged || link.state !== state || link.transport !== transport) redraw()
  }
}
