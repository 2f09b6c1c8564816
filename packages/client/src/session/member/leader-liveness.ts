import type { Presence, RosterEntry } from '@sotto/protocol'

/** The leader is away if no snapshot is proved to be this recent, or sooner if the server says so too. */
const AWAY_MS = 10_000
const NO_NEWS_MS = 30_000
const CONFIRMED_AWAY_MS = 2000
/** In a larger meeting, people take turns to send statuses, so the proof of freshness takes longer. */
const TURNS = { people: 256, speakerMs: 2000, audienceMs: 8000 }

/** After this long without a heartbeat, a move could have been announced and carried out unseen. */
const OUT_OF_TOUCH_MS = 1100

/** Detects that the leader is away, or that the server has stopped passing on news of the meeting. */
export class LeaderLiveness {
  presence: Presence = 'hosted'
  lastHeartbeatAt = 0
  #lastSnapshotAt = 0
  #freshUntil = 0

  get vacant(): boolean {
    return this.presence !== 'hosted' && this.presence !== 'co-hosted'
  }

  /** The snapshot is proved to be no older than `writtenAfter`. The server controls when it arrives. */
  handleSnapshot(now: number, writtenAfter: number, own: RosterEntry, people: number): void {
    const turnMs = people <= TURNS.people ? 0 : own.audience ? TURNS.audienceMs : TURNS.speakerMs
    this.#lastSnapshotAt = now
    this.#freshUntil = writtenAfter + AWAY_MS + turnMs
  }

  leaderAway(now: number): boolean {
    return now > this.#freshUntil || now - this.#lastSnapshotAt > (this.vacant ? CONFIRMED_AWAY_MS : AWAY_MS)
  }

  lacksNews(now: number): boolean {
    return now > this.#freshUntil - AWAY_MS + NO_NEWS_MS
  }

  /** Audio frames can keep arriving while the WebSocket is stuck. */
  outOfTouch(now: number): boolean {
    return now - this.lastHeartbeatAt > OUT_OF_TOUCH_MS
  }
}
