import type { MemberRecord } from '../leader-state.ts'

/** Finds who sends garbage, by binary search. Each trial hears a prefix of the suspects, to handle several jammers. */
export class JammerSearch {
  outcome: MemberRecord | 'elsewhere' | 'gone' | undefined
  trial = 1
  /** When the mixer confirmed this trial's masks. */
  enforcedAt: number | undefined
  readonly #suspects: readonly MemberRecord[]
  /** How many suspects are heard in this trial, and the bounds that earlier trials have set. */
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
