import { hexToBytes } from '@noble/curves/utils.js'
import { type Removal, REMOVALS_PER_SNAPSHOT, removalTranscript, type Signer } from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'

interface Remover {
  meeting: Uint8Array
  signer: Signer
}

export function signRemoval(
  { meeting, signer }: Remover,
  { signingKey }: MemberRecord,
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
  readonly #removed: MemberRecord[]
  readonly #signed = new Map<MemberRecord, Removal>()
  #turn = 0

  constructor(remover: Remover, record: readonly MemberRecord[]) {
    this.#remover = remover
    this.#removed = record.filter(({ removed }) => removed)
  }

  add(record: MemberRecord): void {
    this.#removed.push(record)
  }

  /** The latest are in every snapshot, so that a server cannot keep one from a member by dropping a few. */
  next(era: number): Removal[] {
    const latest = this.#removed.slice(1 - REMOVALS_PER_SNAPSHOT)
    const earlier = this.#removed.length - latest.length
    const shown = earlier > 0 ? [this.#removed[this.#turn++ % earlier]!, ...latest] : latest
    return shown.map((record) => {
      if (!this.#signed.has(record)) this.#signed.set(record, signRemoval(this.#remover, record, era))
      return this.#signed.get(record)!
    })
  }
}
