import { hexToBytes } from '@noble/curves/utils.js'
import { phrase } from '@sotto/protocol'
import type { LeaderOptions } from './leader-options.ts'
import type { SeatedMember } from './roster.ts'

/** Time for the successor to get a full copy of a large state. */
const OFFER_MS = 120_000

/** A leader's offer of the lead to another chair. Snapshots name them, and they claim it once they are up to date. */
export class LeadOffer {
  readonly #options: LeaderOptions
  #offer: { to: SeatedMember; at: number } | undefined

  constructor(options: LeaderOptions) {
    this.#options = options
  }

  get successor(): number | undefined {
    return this.#offer?.to.record.member
  }

  make(to: SeatedMember): void {
    this.#offer = { to, at: this.#options.now() }
    this.resend()
  }

  /** The host needs no offer, since a server always grants them the lead. */
  resend(): void {
    const to = this.#offer?.to
    if (to && !to.host) this.#options.send({ type: 'lead-offer', key: hexToBytes(to.record.signingKey) })
  }

  withdrawIfStale(isPresent: (seated: SeatedMember) => boolean): void {
    const { now, send, orderLog } = this.#options
    const offer = this.#offer
    if (!offer || (isPresent(offer.to) && now() - offer.at < OFFER_MS)) return
    this.#offer = undefined
    send({ type: 'lead-offer' })
    orderLog.fail([{ verb: phrase('Hand the lead to {names}'), name: offer.to.name, at: offer.at }])
  }
}
