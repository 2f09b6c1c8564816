import { equalBytes } from '@noble/curves/utils.js'
import { ballotLayout, PUBLIC_KEY_LAYOUT } from '@sotto/he-wasm/polls'
import {
  type BallotCommitment,
  type OfType,
  type PollAbortReason,
  type PollAnnouncement,
  type PollBroadcast,
  type PollNotice,
  type Signer,
  transcript,
  TrusteeObjection,
  type TrusteeStatement,
  type TrusteeStep,
  unpack,
  verify,
} from '@sotto/protocol'
import { digestOf } from '../../crypto/digest.ts'
import { type PollParameters, parametersOf } from './poll-parameters.ts'

/** The leader's announcements that trustees countersign, by the step in which they do. */
interface Signed {
  key: OfType<PollAnnouncement, 'joint-key'>
  list: OfType<PollAnnouncement, 'list'>
  set: OfType<PollAnnouncement, 'total'>
}
const STEP_FOR = { 'joint-key': 'key', list: 'list', total: 'set' } as const

export interface PollFailure {
  reason: PollAbortReason | TrusteeObjection | 'leader-changed' | 'partials-differ' | 'totals-disagree'
  /** The trustee who objected, or the two whose decryption shares differ. */
  trustees?: number[]
}

export const announcementDigest = (message: PollAnnouncement): Uint8Array => digestOf('announcement', message)

/** One party's verified record of a poll's messages. Of two versions of a message, the first counts. */
export class PollTranscript {
  readonly notice: PollNotice
  readonly id: Uint8Array
  readonly parameters: PollParameters
  closed = false
  /** The leader has announced two different keys, lists or totals. */
  contradicted = false
  failure: PollFailure | undefined
  readonly #isPresent: (member: number) => boolean
  readonly #announced: { [Name in keyof Signed]?: { message: Signed[Name]; digest: Uint8Array } } = {}
  readonly #statements = new Map<string, Uint8Array>()

  constructor(notice: PollNotice, isPresent: (member: number) => boolean) {
    this.notice = notice
    this.id = digestOf('poll', notice)
    this.parameters = parametersOf(notice)
    this.#isPresent = isPresent
  }

  get trustees(): number[] {
    return [...this.notice.trustees.keys()]
  }

  get remaining(): number[] {
    const { trustees } = this.notice
    return this.trustees.filter(
      (one) => this.#isPresent(trustees[one]![0]) && !this.statement('resignation', one),
    )
  }

  announced<Name extends keyof Signed>(step: Name): Signed[Name] | undefined {
    return this.#announced[step]?.message
  }

  digestFor(step: keyof Signed): Uint8Array | undefined {
    return this.#announced[step]?.digest
  }

  statement(step: TrusteeStep, trustee: number): Uint8Array | undefined {
    return this.#statements.get(`${step} ${trustee}`)
  }

  authorsOf(step: TrusteeStep): number[] {
    return this.trustees.filter((trustee) => this.statement(step, trustee))
  }

  allStatements(step: TrusteeStep): Uint8Array[] | undefined {
    const bodies = this.trustees.flatMap((trustee) => this.statement(step, trustee) ?? [])
    return bodies.length === this.trustees.length ? bodies : undefined
  }

  /** The trustees who have signed the very announcement that this party was shown. */
  signers(step: keyof Signed): number[] {
    const digest = this.digestFor(step)
    return this.trustees.filter(
      (trustee) => digest && equalBytes(this.statement(step, trustee) ?? new Uint8Array(), digest),
    )
  }

  /** Whether some trustee has signed another version than the one that this party was shown. */
  isDisputed(step: keyof Signed): boolean {
    return this.digestFor(step) !== undefined && this.authorsOf(step).length > this.signers(step).length
  }

  /** Every trustee must sign the key. A list or total needs all who remain, and at least the threshold. */
  isAgreed(step: keyof Signed): boolean {
    const signers = this.signers(step)
    const needed = step === 'key' ? this.trustees : this.remaining
    const enough =
      signers.length >= this.notice.threshold && needed.every((trustee) => signers.includes(trustee))
    return enough && !this.isDisputed(step)
  }

  /** Returns false if the message was forged, malformed or already known. */
  add(message: PollBroadcast): boolean {
    switch (message.type) {
      case 'statement':
        return this.#addStatement(message)
      case 'close':
        return (this.closed = true)
      case 'abandoned':
        this.failure ??= { reason: message.reason }
        return true
      case 'joint-key':
        return PUBLIC_KEY_LAYOUT.read(message.publicKey) !== undefined && this.#addAnnouncement(message)
      case 'total':
        return (
          ballotLayout(this.parameters.scaling.slots).read(message.sum) !== undefined &&
          this.#addAnnouncement(message)
        )
      case 'list':
        return this.#addAnnouncement(message)
      default:
        return false
    }
  }

  signStatement(signer: Signer, trustee: number, step: TrusteeStep, body: Uint8Array): TrusteeStatement {
    const signature = signer.sign(this.#statementPart(trustee, step, body))
    return { type: 'statement', trustee, step, body, signature }
  }

  signCommitment(signer: Signer, voter: number, digest: Uint8Array): BallotCommitment {
    return { type: 'commitment', voter, digest, signature: signer.sign(this.#commitmentPart(voter, digest)) }
  }

  isSigned({ voter, digest, signature }: Omit<BallotCommitment, 'type'>): boolean {
    const key = this.notice.roll[voter]?.[1]
    return key !== undefined && verify(signature, this.#commitmentPart(voter, digest), key)
  }

  #addAnnouncement(message: Signed[keyof Signed]): boolean {
    const [step, digest] = [STEP_FOR[message.type], announcementDigest(message)]
    const first = this.digestFor(step)
    if (first) this.contradicted ||= !equalBytes(first, digest)
    else Object.assign(this.#announced, { [step]: { message, digest } })
    return !first
  }

  #addStatement({ trustee, step, body, signature }: TrusteeStatement): boolean {
    const key = this.notice.trustees[trustee]?.[1]
    if (
      !key ||
      this.statement(step, trustee) ||
      !verify(signature, this.#statementPart(trustee, step, body), key)
    )
      return false
    this.#statements.set(`${step} ${trustee}`, body)
    const reason = step === 'refusal' && unpack(TrusteeObjection, body)
    if (reason) this.failure ??= { reason, trustees: [trustee] }
    return true
  }

  /** Decryption shares are signed together with their total, so the result needs no other signature. */
  #statementPart(trustee: number, step: TrusteeStep, body: Uint8Array): Uint8Array {
    const set = step === 'partials' ? (this.digestFor('set') ?? null) : null
    return transcript('poll statement', this.id, trustee, step, set, body)
  }

  #commitmentPart(voter: number, digest: Uint8Array): Uint8Array {
    return transcript('poll commitment', this.id, voter, digest)
  }
}
