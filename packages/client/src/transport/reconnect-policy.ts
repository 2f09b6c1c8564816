import type { DisconnectReason } from './ending.ts'

const TRANSIENT: readonly DisconnectReason[] = ['lost', 'unreachable', 'shutdown', 'media-failed']
const FIRST_DELAY_MS = 200
const MAX_DELAY_MS = 800
/** About five minutes. */
const MAX_ATTEMPTS = 400
/** After a restart, a crowd can briefly exceed a rate limit. Only a limit that lasts is reported. */
const AT_LIMIT = { delayMs: 3000, attempts: 10 }

/** A server that keeps closing without the leader's signature will not stop, and each retry knocks again. */
const MAX_UNSIGNED_CLOSES = 5

/** Decides whether and when to reconnect, with exponential backoff. */
export class ReconnectPolicy {
  /** How far any connection has got. What has never worked is reported at once, and not retried. */
  #reached: 'nothing' | 'seat' | 'audio' = 'nothing'
  #attempts = 0
  #attemptsAtLimit = 0
  #unsignedCloses = 0

  handleUnsignedClose(): void {
    this.#unsignedCloses++
  }

  handleSeated(): void {
    if (this.#reached === 'audio') return
    this.#reached = 'seat'
    this.#attempts = this.#attemptsAtLimit = 0
  }

  handleAudio(): void {
    this.#reached = 'audio'
    this.#attempts = this.#attemptsAtLimit = this.#unsignedCloses = 0
  }

  /** Returns undefined if the client should give up. */
  delayAfter(why: DisconnectReason): number | undefined {
    if (this.#reached === 'nothing' || (this.#reached === 'seat' && why === 'media-failed')) return undefined
    if (why === 'limit') return this.#attemptsAtLimit++ < AT_LIMIT.attempts ? AT_LIMIT.delayMs : undefined
    if (!TRANSIENT.includes(why) || this.#attempts >= MAX_ATTEMPTS) return undefined
    if (this.#unsignedCloses > MAX_UNSIGNED_CLOSES) return undefined
    return Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** this.#attempts++)
  }
}
