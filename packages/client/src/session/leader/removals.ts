import { type Removal, REMOVALS_PER_SNAPSHOT, removalTranscript } from '@sotto/protocol'
import { hexToBytes, type Signer } from '../crypto.ts'
import type { Acquaintance } from '../ledger.ts'

interface Remover {
  meeting: Uint8Array
  signer: Signer
}

export function signRemoval(
  { meeting, signer }: Remover,
  { signingKey }: Acquaintance,
  era: number,
): Removal {
  const key = hexToBytes(signingKey)
  return {
    key,
    era,
    leaderKey: signer.publicKey,
    signature: signer.sign(removalTranscript(meeting, key, era)),
  }
}

/** The signed removals in snapshots. Each leader signs them all again, so they outlast a co-host's certificate. */
export class RemovalNotices {
  readonly #remover: Remover
  /** The latest comes last. */
  readonly #removed: Acquaintance[]
  readonly #signed = new Map<Acquaintance, Removal>()
  #turn = 0

  constructor(remover: Remover, known: readonly Acquaintance[]) {
    this.#remover = remover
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
      if (!this.#signed.has(known)) this.#signed.set(known, signRemoval(this.#remover, known, era))
      return this.#signed.get(known)!
    })
  }
}
