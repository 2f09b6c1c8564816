import type { Presence, RosterEntry } from '@sotto/protocol'

/** With no snapshot that is proved to be this recent, the leader counts as away. If the server says so too, much less will do. */
const AWAY_MS = 10_000
const CONFIRMED_AWAY_MS = 2000
/** Beyond so many people, they take turns in sending statuses, and the proof takes longer. */
const TURNS = { people: 256, speakerMs: 2000, audienceMs: 8000 }

/** With no beat for this long, the notice of a move could have run out unseen. */
const OUT_OF_TOUCH_MS = 1100

/** How fresh one's news of the meeting is. */
export class LeaderLiveness {
  presence: Presence = 'hosted'
  lastHeartbeatAt = 0
  #lastSnapshotAt = 0
  #freshUntil = 0

  /** By the server's word. */
  get vacant(): boolean {
    return this.presence !== 'hosted' && this.presence !== 'co-hosted'
  }

  /** `writtenAfter` is the time that the snapshot is proved not to be older than. */
  handleSnapshot(now: number, writtenAfter: number, own: RosterEntry, people: number): void {
    const turnMs = people <= TURNS.people ? 0 : own.audience ? TURNS.audienceMs : TURNS.speakerMs
    this.#lastSnapshotAt = now
    this.#freshUntil = writtenAfter + AWAY_MS + turnMs
  }

  leaderAway(now: number): boolean {
    return now > this.#freshUntil || now - this.#lastSnapshotAt > (this.vacant ? CONFIRMED_AWAY_MS : AWAY_MS)
  }

  /** Frames can flow while the socket is stuck. */
  outOfTouch(now: number): boolean {
    return now - this.lastHeartbeatAt > OUT_OF_TOUCH_MS
  }
}
