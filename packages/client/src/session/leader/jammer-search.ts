import type { MemberRecord } from '../leader-state.ts'

/**
 * Finds who sends garbage, by halving. Each trial lets the first so many suspects be heard and holds the rest, so it
 * works with several jammers too. The leader answers by hand: what a client sends may not follow what it decrypts.
 */
export class JammerSearch {
  /** `elsewhere`: it goes on with every suspect held. `gone`: it has stopped with none held. */
  outcome: MemberRecord | 'elsewhere' | 'gone' | undefined
  trial = 1
  /** Since when the mixer has had this trial's masks. */
  enforcedAt: number | undefined
  readonly #suspects: readonly MemberRecord[]
  #heard = 0
  #cleanWith = -1
  #jammedWith: number

  constructor(suspects: readonly MemberRecord[]) {
    this.#suspects = suspects
    this.#jammedWith = suspects.length + 1
  }

  get mostTrials(): number {
    return 1 + Math.ceil(Math.log2(this.#suspects.length + 1))
  }

  holds(person: MemberRecord): boolean {
    return !this.outcome && this.#suspects.indexOf(person) >= this.#heard
  }

  answer(jammed: boolean): void {
    if (jammed) this.#jammedWith = this.#heard
    else this.#cleanWith = this.#heard
    this.enforcedAt = undefined
    if (this.#jammedWith - this.#cleanWith > 1) {
      this.#heard = (this.#cleanWith + this.#jammedWith) >> 1
      this.trial++
    } else {
      this.outcome = this.#jammedWith === 0 ? 'elsewhere' : (this.#suspects[this.#cleanWith] ?? 'gone')
      if (typeof this.outcome === 'object') this.outcome.muted = true
    }
  }
}
