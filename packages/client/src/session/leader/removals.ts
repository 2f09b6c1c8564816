import { type Removal, REMOVALS_PER_SNAPSHOT } from '@sotto/protocol'
import type { Acquaintance } from '../ledger.ts'
import type { Signatory } from './signatory.ts'

/** The signed removals in snapshots. Each leader signs them all again, so they outlast a co-host's certificate. */
export class RemovalNotices {
  readonly #signatory: Signatory
  /** The latest comes last. */
  readonly #removed: Acquaintance[]
  readonly #signed = new Map<Acquaintance, Removal>()
  #turn = 0

  constructor(signatory: Signatory, known: readonly Acquaintance[]) {
    this.#signatory = signatory
    this.#removed = known.filter(({ removed }) => removed)
  }

  add(known: Acquaintance): void {
    this.#removed.push(known)
  }

  /** The latest are in every snapshot, so that a server cannot keep one from a member by dropping a few. */
  next(era: number): Removal[] {
    const latest = this.#removed.slice(1 - REMOVALS_PER_SNAPSHOT)
    const earlier = this.#removed.length - latest.length
    const shown = earlier > 0 ? [this.#removed[this.#turn++ % earlier]!, ...latest] : latest
    return shown.map((known) => {
      if (!this.#signed.has(known)) this.#signed.set(known, this.#signatory.removal(known, era))
      return this.#signed.get(known)!
    })
  }
}
