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

/** The announcements that trustees sign, by the step in which they do. */
interface Signed {
  key: OfType<PollAnnouncement, 'joint-key'>
  list: OfType<PollAnnouncement, 'list'>
  set: OfType<PollAnnouncement, 'total'>
}
const STEP_FOR = { 'joint-key': 'key', list: 'list', total: 'set' } as const

export interface PollFailure {
  reason: PollAbortReason | TrusteeObjection | 'leader-changed' | 'partials-differ' | 'totals-disagree'
  /** The one who objected, or the two whose partial decryptions differ. */
  trustees?: number[]
}

export const announcementDigest = (letter: PollAnnouncement): Uint8Array => digestOf('announcement', letter)

/** All that one party has been told of one poll, with every signature checked. Of two versions, the first counts. */
export class PollTranscript {
  readonly notice: PollNotice
  readonly id: Uint8Array
  readonly parameters: PollParameters
  closed = false
  /** The leader has announced two different lists or totals. */
  contradicted = false
  failure: PollFailure | undefined
  readonly #isPresent: (member: number) => boolean
  readonly #announced: { [Name in keyof Signed]?: { letter: Signed[Name]; digest: Uint8Array } } = {}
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

  /** Those who are on the roster, and still have their shares. */
  get remaining(): number[] {
    const { trustees } = this.notice
    return this.trustees.filter(
      (one) => this.#isPresent(trustees[one]![0]) && !this.statement('resignation', one),
    )
  }

  announced<Name extends keyof Signed>(step: Name): Signed[Name] | undefined {
    return this.#announced[step]?.letter
  }

  digestFor(step: keyof Signed): Uint8Array | undefined {
    return this.#announced[step]?.digest
  }

  statement(step: TrusteeStep, trustee: number): Uint8Array | undefined {
    return this.#statements.get(`${step} ${trustee}`)
  }

  allStatements(step: TrusteeStep): Uint8Array[] | undefined {
    const bodies = this.trustees.flatMap((trustee) => this.statement(step, trustee) ?? [])
    return bodies.length === this.trustees.length ? bodies : undefined
  }

  signers(step: keyof Signed): number[] {
    const digest = this.digestFor(step)
    return this.trustees.filter(
      (trustee) => digest && equalBytes(this.statement(step, trustee) ?? new Uint8Array(), digest),
    )
  }

  /** Whether some trustee has signed another version than the one that this party was shown. */
  isDisputed(step: keyof Signed): boolean {
    const speakers = this.trustees.filter((trustee) => this.statement(step, trustee))
    return this.digestFor(step) !== undefined && speakers.length > this.signers(step).length
  }

  /** The key needs every trustee. A list or a set needs all who remain, and enough to open it. */
  isAgreed(step: keyof Signed): boolean {
    const signers = this.signers(step)
    const needed = step === 'key' ? this.trustees : this.remaining
    const enough =
      signers.length >= this.notice.threshold && needed.every((trustee) => signers.includes(trustee))
    return enough && !this.isDisputed(step)
  }

  /** False means that it was forged, malformed or known already, and changed nothing. */
  add(letter: PollBroadcast): boolean {
    switch (letter.type) {
      case 'statement':
        return this.#takeStatement(letter)
      case 'close':
        return (this.closed = true)
      case 'abandoned':
        this.failure ??= { reason: letter.reason }
        return true
      case 'joint-key':
        return PUBLIC_KEY_LAYOUT.read(letter.publicKey) !== undefined && this.#keep(letter)
      case 'total':
        return (
          ballotLayout(this.parameters.scaling.slots).read(letter.sum) !== undefined && this.#keep(letter)
        )
      case 'list':
        return this.#keep(letter)
      default:
        return false
    }
  }

  signStatement(signer: Signer, trustee: number, step: TrusteeStep, body: Uint8Array): TrusteeStatement {
    return {
      type: 'statement',
      trustee,
      step,
      body,
      signature: signer.sign(this.#statementPart(trustee, step, body)),
    }
  }

  signCommitment(signer: Signer, voter: number, digest: Uint8Array): BallotCommitment {
    return { type: 'commitment', voter, digest, signature: signer.sign(this.#commitmentPart(voter, digest)) }
  }

  isSigned({ voter, digest, signature }: Omit<BallotCommitment, 'type'>): boolean {
    const key = this.notice.roll[voter]?.[1]
    return key !== undefined && verify(signature, this.#commitmentPart(voter, digest), key)
  }

  #keep(letter: Signed[keyof Signed]): boolean {
    const [step, digest] = [STEP_FOR[letter.type], announcementDigest(letter)]
    const first = this.digestFor(step)
    if (first) this.contradicted ||= !equalBytes(first, digest)
    else Object.assign(this.#announced, { [step]: { letter, digest } })
    return !first
  }

  #takeStatement({ trustee, step, body, signature }: TrusteeStatement): boolean {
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

  /** Partial decryptions name their set, so whoever only reads the result needs no other signature on it. */
  #statementPart(trustee: number, step: TrusteeStep, body: Uint8Array): Uint8Array {
    const set = step === 'partials' ? (this.digestFor('set') ?? null) : null
    return transcript('poll statement', this.id, trustee, step, set, body)
  }

  #commitmentPart(voter: number, digest: Uint8Array): Uint8Array {
    return transcript('poll commitment', this.id, voter, digest)
  }
}
