/** A leader has this long to come back before the first co-host takes over. */
const TAKEOVER_MS = 5000
/** Each co-host waits this much longer than the one before, so that they do not all claim at once. */
const TURN_MS = 1000
/** A returning host waits this long for a copy of a co-host's state. A large state takes longer to copy. */
const REPLICATION_MS = 9000
const REPLICATION_MS_PER_PERSON = 40

export interface Candidate {
  /** Their place in the charter's list of co-hosts, from 0, or 'host'. */
  rank: number | 'host'
  coHosts: number
  people: number
  /** Whether they hold a complete copy of the latest leader's state. */
  upToDate: boolean
}

/** Decides when the host or a co-host claims the lead. Whoever holds the newest state goes first. */
export class TakeoverTimer {
  #waitingSince: number | undefined

  reset(): void {
    this.#waitingSince = undefined
  }

  /** A co-host waits only while the lead is `vacant`. The host always takes it back. */
  isDue(candidate: Candidate, vacant: boolean, now: number): boolean {
    this.#waitingSince = vacant || candidate.rank === 'host' ? (this.#waitingSince ?? now) : undefined
    return this.#waitingSince !== undefined && now - this.#waitingSince >= delayOf(candidate)
  }
}

function delayOf({ rank, coHosts, people, upToDate }: Candidate): number {
  if (rank !== 'host') return TAKEOVER_MS + TURN_MS * (upToDate ? rank : coHosts + rank)
  return upToDate || coHosts === 0 ? 0 : REPLICATION_MS + REPLICATION_MS_PER_PERSON * people
}
