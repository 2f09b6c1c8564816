import { hexToBytes } from '@noble/curves/utils.js'
import { type Removal, REMOVALS_PER_SNAPSHOT, removalTranscript, type Signer } from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'

interface Remover {
  meeting: Uint8Array
  signer: Signer
}

export function signRemoval({ meeting, signer }: Remover, removed: MemberRecord, era: number): Removal {
  const key = hexToBytes(removed.signingKey)
  const signature = signer.sign(removalTranscript(meeting, key, era))
  return { key, era, leaderKey: signer.publicKey, signature }
}

/**
 * Puts signed removals into snapshots, for members to keep and show to later leaders. Each leader signs them
 * all again, so that a removal outlasts the certificate of the co-host who ordered it.
 */
export class RemovalNotices {
  readonly #remover: Remover
  /** The latest comes last. */
  readonly #removed: MemberRecord[]
  readonly #signed = new Map<MemberRecord, Removal>()
  #turn = 0

  constructor(remover: Remover, records: readonly MemberRecord[]) {
    this.#remover = remover
    this.#removed = records.filter(({ removed }) => removed)
  }

  add(record: MemberRecord): void {
    this.#removed.push(record)
  }

  /**
   * The latest are in every snapshot, so that a server cannot hide one from a member by dropping a few
   * snapshots. The earlier ones take turns.
   */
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
