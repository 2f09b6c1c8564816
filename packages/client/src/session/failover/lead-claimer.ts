import { bytesToHex } from '@noble/curves/utils.js'
import { type ClientMessage, leadTranscript, type OfType, type Signer } from '@sotto/protocol'
import type { LeaderOptions } from '../leader/leader-options.ts'

/** A leader has this long to come back before the first co-host takes over. */
const TAKEOVER_MS = 5000
/** Each co-host waits this much longer than the one before, so that they do not all claim at once. */
const TURN_MS = 1000
/** A returning host waits this long for a copy of a co-host's state. A large state takes longer to copy. */
const REPLICATION_MS = 9000
const REPLICATION_MS_PER_PERSON = 40
/** It waits longer for documents that differ from its own, such as a long roll, while the co-host is there to send them. */
const DOCUMENTS_MS = 120_000

type Options = Pick<LeaderOptions, 'meeting' | 'trust' | 'now' | 'send'>
type Claim = Pick<OfType<ClientMessage, 'lead'>, 'reason' | 'session' | 'era' | 'evenIfEnded' | 'permit'>

/** Times and signs requests to the server for the lead. Whoever has the newest state goes first. */
export class LeadClaimer {
  pending = false
  delegated = false
  /** The newest term that the server has named, and the last one in which this client led. */
  term: number
  ledTerm: number
  /** The last term in which this client had a complete replica of the leader's state. */
  replicatedTerm: number | undefined
  lacksDocuments = false
  /** The host has asked for the lead, and a co-host must not be able to hold that up. */
  isUrgent = false
  /** A claim signs this connection's challenge, so that it cannot be replayed. */
  challenge: Uint8Array | undefined
  readonly #options: Options
  readonly #signer: Signer
  #waitingSince: number | undefined

  constructor(options: Options, signer: Signer, term: number) {
    this.#options = options
    this.#signer = signer
    this.term = this.ledTerm = term
  }

  reset(): void {
    this.pending = false
    this.#waitingSince = undefined
  }

  /** Call at each heartbeat. A co-host waits for the lead to be `vacant`. The host takes it back, unless they have `delegated` it. */
  isDue(vacant: boolean, people: number): boolean {
    if (this.pending || !this.challenge) return false
    const now = this.#options.now()
    this.#waitingSince =
      vacant || (this.#options.trust.meetingKey && !this.delegated) ? (this.#waitingSince ?? now) : undefined
    return this.#waitingSince !== undefined && now - this.#waitingSince >= this.#delayMs(vacant, people)
  }

  send(claim: Claim): void {
    const { meeting, trust, send } = this.#options
    this.pending = true
    send({
      ...claim,
      type: 'lead',
      charter: trust.credentials!.charter,
      key: this.#signer.publicKey,
      signature: this.#signer.sign(leadTranscript(this.challenge!, meeting, claim.session)),
      term: claim.reason === 'resume' ? this.ledTerm : this.term,
    })
  }

  #delayMs(vacant: boolean, people: number): number {
    const { coHosts, meetingKey } = this.#options.trust
    const upToDate = this.replicatedTerm === this.term
    if (meetingKey && upToDate && this.lacksDocuments && !vacant && !this.isUrgent) return DOCUMENTS_MS
    if (meetingKey)
      return upToDate || !coHosts.length ? 0 : REPLICATION_MS + REPLICATION_MS_PER_PERSON * people
    const turn = coHosts.indexOf(bytesToHex(this.#signer.publicKey))
    return TAKEOVER_MS + TURN_MS * (upToDate ? turn : coHosts.length + turn)
  }
}
