import type { Question } from '@sotto/protocol'
import { hpkeKeyOf } from '../../crypto/hpke.ts'
import { openBox, sealBox } from './boxes.ts'
import type { Vote } from './count/vote.ts'
import type { BallotBody, Scheme, Terms } from './scheme.ts'
import { commit } from './vss/pedersen.ts'
import { VSS } from './vss/scheme.ts'

type Method = Exclude<keyof Scheme, 'createKeyShare' | 'createBallot' | 'checkShares'>

/** A valid ballot, and one trustee's box and secret key for it. */
export interface Dealt extends BallotBody {
  trustee: number
  box: Uint8Array
  secretKey: Uint8Array
}

/** The slow steps of a poll, which run in the crypto worker. They keep no state. */
export class PollJobs {
  readonly #loadAverageScheme: (() => Promise<Scheme>) | undefined

  /** Only scripts take part in averages, so a tab passes nothing, and carries none of that code. */
  constructor(loadAverageScheme?: () => Promise<Scheme>) {
    this.#loadAverageScheme = loadAverageScheme
  }

  /** Builds what a ballot will need, so that the close need not wait. False if this device cannot take part. */
  async prepare(question: Question): Promise<boolean> {
    if (question.kind === 'vector') return (await this.#loadAverageScheme?.()) !== undefined
    commit({ value: 0n, blinding: 0n })
    return true
  }

  async createKeyShare(question: Question, id: Uint8Array): Promise<ReturnType<Scheme['createKeyShare']>> {
    return (await this.#schemeFor(question)).createKeyShare(id)
  }

  boxKeys(secretKeys: readonly Uint8Array[]): Promise<Uint8Array[]> {
    return Promise.all(secretKeys.map(hpkeKeyOf))
  }

  /** `keys` has each trustee's box key for this ballot, unless the trustee was passed over. */
  async createBallot(
    terms: Terms,
    index: number,
    vote: Vote | undefined,
    hasVoted: boolean,
    keys: readonly (Uint8Array | undefined)[],
  ): Promise<{ body: Uint8Array; boxes: Uint8Array[] } | undefined> {
    const ballot = (await this.#schemeFor(terms.notice.question)).createBallot(terms, index, vote, hasVoted)
    const sealing = ballot?.shares.map((share, trustee) =>
      sealBox(terms, { index, trustee }, keys[trustee], share),
    )
    return ballot && { body: ballot.body, boxes: await Promise.all(sealing!) }
  }

  /** Each box's share. It is undefined if the box does not open, or the share does not fit the ballot. */
  async openBoxes(terms: Terms, dealt: readonly Dealt[]): Promise<(Uint8Array | undefined)[]> {
    const shares = await Promise.all(dealt.map((one) => openBox(terms, one, one.secretKey, one.box)))
    const opened = dealt.flatMap((one, i) => (shares[i] ? { ...one, share: shares[i] } : []))
    const fits = (await this.#schemeFor(terms.notice.question)).checkShares(terms, opened)
    return shares.map((share) => (share && fits.shift() ? share : undefined))
  }

  /** Calls a method of the poll's scheme. */
  async run<Name extends Method>(
    name: Name,
    ...args: Parameters<Scheme[Name]>
  ): Promise<ReturnType<Scheme[Name]>> {
    const scheme = await this.#schemeFor(args[0].notice.question)
    return Reflect.apply(scheme[name], scheme, args) as ReturnType<Scheme[Name]>
  }

  async #schemeFor({ kind }: Question): Promise<Scheme> {
    return kind === 'vector' ? this.#loadAverageScheme!() : VSS
  }
}
