import type { DisconnectReason } from './ending.ts'

const PASSING: readonly DisconnectReason[] = ['lost', 'unreachable', 'shutdown', 'media-failed']
const FIRST_DELAY_MS = 200
const MAX_DELAY_MS = 800
/** About five minutes. */
const MAX_ATTEMPTS = 400
/** After a restart a crowd can pass a rate for a moment. A limit that holds for longer is worth telling. */
const AT_LIMIT = { delayMs: 3000, attempts: 10 }

/** A server that keeps giving an unsigned reason will not change its mind, and each try knocks at the host's door. */
const MOST_DISBELIEVED = 5

/** Whether and when to try again after a connection has ended. */
export class ReconnectPolicy {
  /** How far any connection has got. A first try that fails is reported, not repeated. */
  #reached: 'nothing' | 'seat' | 'sound' = 'nothing'
  #attempts = 0
  #atLimit = 0
  #disbelieved = 0

  handleUnsignedClose(): void {
    this.#disbelieved++
  }

  handleSeated(): void {
    if (this.#reached === 'sound') return
    this.#reached = 'seat'
    this.#attempts = this.#atLimit = 0
  }

  handleAudio(): void {
    this.#reached = 'sound'
    this.#attempts = this.#atLimit = this.#disbelieved = 0
  }

  /** Nothing means give up. */
  delayAfter(why: DisconnectReason): number | undefined {
    if (this.#reached === 'nothing' || (this.#reached === 'seat' && why === 'media-failed')) return undefined
    if (why === 'limit') return this.#atLimit++ < AT_LIMIT.attempts ? AT_LIMIT.delayMs : undefined
    if (!PASSING.includes(why) || this.#attempts >= MAX_ATTEMPTS || this.#disbelieved > MOST_DISBELIEVED)
      return undefined
    return Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** this.#attempts++)
  }
}
