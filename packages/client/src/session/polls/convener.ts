import type {
  Abandonment,
  BallotRefusal,
  Commitment,
  LeaderMessage,
  Letter,
  Notice,
  OfType,
  ServerMessage,
  Statement,
  Step,
} from '@sotto/protocol'
import { equalBytes } from '../crypto.ts'
import { Dossier } from './dossier.ts'
import { jointKeyOf } from './joint-key.ts'

/** Only trustees need these. */
const SETUP: readonly Step[] = ['offer', 'seed', 'pledge', 'deal']
/** How long a trustee may be away, how long voters have to commit or hand in, and how long nothing may happen. */
const PATIENCE_MS = { away: 8000, voters: 8000, eachVoter: 10, stalled: 45_000 }

export interface ConvenerOptions {
  isPresent: (member: number) => boolean
  now: () => number
  post(letter: Letter, to: 'all' | 'trustees'): void
  send(message: LeaderMessage): void
}

/** The leader's part in one poll. It passes on what trustees say, and keeps the time. It learns nothing that they do not. */
export class Convener {
  readonly dossier: Dossier
  readonly #options: ConvenerOptions
  readonly #commitments = new Map<number, Commitment>()
  /** When something last happened, since when too few trustees have been there, and when voters' time is up. */
  #movedAt: number
  #shortSince: number | undefined
  #votersUntil = Infinity

  constructor(notice: Notice, options: ConvenerOptions) {
    this.dossier = new Dossier(notice, options.isPresent)
    this.#options = options
    this.#movedAt = options.now()
  }

  get over(): boolean {
    const { dossier } = this
    return dossier.failure !== undefined || this.#opened.length >= dossier.notice.threshold
  }

  close(): void {
    if (this.over || this.dossier.closed) throw new RangeError('No poll is open.')
    if (!this.dossier.isAgreed('key')) throw new RangeError('The trustees are still making this poll’s key.')
    this.#announce({ type: 'close' })
    this.#giveVotersTime()
  }

  abandon(reason: Abandonment): void {
    if (this.over) return
    this.#announce({ type: 'abandoned', reason })
    this.#options.send({ type: 'drop-box' })
  }

  takeStatement(statement: Statement): void {
    const { dossier, over } = this
    if (!dossier.take(statement)) return
    this.#movedAt = this.#options.now()
    this.#options.post(statement, SETUP.includes(statement.step) ? 'trustees' : 'all')
    const jointKey = statement.step === 'deal' && jointKeyOf(dossier)
    if (jointKey) this.#announce(jointKey)
    if (this.over && !over) this.#options.send({ type: 'drop-box' })
    this.advance()
  }

  takeCommitment(commitment: Commitment): BallotRefusal | void {
    const { dossier } = this
    if (!dossier.isSigned(commitment)) return 'unsigned'
    const earlier = this.#commitments.get(commitment.voter)
    if (earlier) return equalBytes(earlier.digest, commitment.digest) ? undefined : 'second'
    if (!dossier.closed || dossier.announced('list') || this.over) return 'late'
    this.#commitments.set(commitment.voter, commitment)
    if (this.#commitments.size === dossier.notice.roll.length) this.advance()
  }

  takeTotal({ voters, sum }: OfType<ServerMessage, 'box-total'>): void {
    const { dossier } = this
    if (this.over || !dossier.announced('list') || dossier.announced('set')) return
    if (voters.length < dossier.terms.quorum) this.abandon('too-few-ballots')
    else this.#announce({ type: 'total', voters, sum })
  }

  /** Call at each cue too. */
  advance(): void {
    const { dossier } = this
    if (this.over) return
    const now = this.#options.now()
    const keyed = dossier.isAgreed('key')
    const able = new Set([...dossier.remaining, ...this.#opened]).size
    const short = able < (keyed ? dossier.notice.threshold : dossier.trustees.length)
    this.#shortSince = short ? (this.#shortSince ?? now) : undefined
    if (now - (this.#shortSince ?? now) > PATIENCE_MS.away)
      return this.abandon(keyed ? 'too-few-trustees' : 'trustee-left')
    if (keyed && !dossier.closed) return
    if (now - this.#movedAt > PATIENCE_MS.stalled) return this.abandon('stalled')

    if (dossier.closed && !dossier.announced('list')) {
      const awaited = dossier.notice.roll.some(
        ([member], voter) => !this.#commitments.has(voter) && this.#options.isPresent(member),
      )
      if (!awaited || now > this.#votersUntil) this.#fixList()
    } else if (dossier.isAgreed('list') && !dossier.announced('set')) {
      if (this.#votersUntil === Infinity) this.#giveVotersTime()
      if (now > this.#votersUntil) this.#options.send({ type: 'close-box' })
    }
  }

  get #opened(): number[] {
    return this.dossier.trustees.filter((trustee) => this.dossier.said('partials', trustee))
  }

  #fixList(): void {
    const { id, terms } = this.dossier
    const commitments = [...this.#commitments.values()].sort((a, b) => a.voter - b.voter)
    if (commitments.length < terms.quorum) return this.abandon('too-few-ballots')
    this.#votersUntil = Infinity
    this.#options.send({
      type: 'open-box',
      poll: id,
      slots: terms.scaling.slots,
      digests: commitments.map(({ digest }) => digest),
    })
    this.#announce({
      type: 'list',
      commitments: commitments.map(({ voter, digest, signature }) => [voter, digest, signature]),
    })
  }

  #giveVotersTime(): void {
    this.#votersUntil =
      this.#options.now() + PATIENCE_MS.voters + PATIENCE_MS.eachVoter * this.dossier.notice.roll.length
  }

  #announce(letter: Letter): void {
    this.dossier.take(letter)
    this.#movedAt = this.#options.now()
    this.#options.post(letter, 'all')
  }
}
