/** It fills at a steady rate, up to a burst. */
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

  /** Takes tokens, if they are there. */
  take(now: number, tokens = 1): boolean {
    if (this.#fill(now) < tokens) return false
    this.#level -= tokens
    return true
  }

  /** Takes tokens whether they are there or not. Gives the milliseconds until the debt is paid. */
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
