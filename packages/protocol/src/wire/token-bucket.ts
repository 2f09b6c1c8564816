/** A rate limiter. Tokens accrue at a steady rate, up to a burst. */
export class TokenBucket {
  readonly #perMs: number
  readonly #burst: number
  #level: number
  #at = 0

  constructor(perSecond: number, burstSeconds: number) {
    this.#perMs = perSecond / 1000
    this.#level = this.#burst = perSecond * burstSeconds
  }

  isFull(now: number): boolean {
    return this.#fill(now) === this.#burst
  }

  /** Takes the tokens only if all of them are there. */
  take(now: number, tokens = 1): boolean {
    if (this.#fill(now) < tokens) return false
    this.#level -= tokens
    return true
  }

  /** Takes the tokens even into debt. Returns the milliseconds until the debt is paid. */
  borrow(tokens: number, now: number): number {
    this.#level = this.#fill(now) - tokens
    return Math.max(0, -this.#level / this.#perMs)
  }

  #fill(now: number): number {
    this.#level = Math.min(this.#burst, this.#level + Math.max(0, now - this.#at) * this.#perMs)
    this.#at = now
    return this.#level
  }
}
