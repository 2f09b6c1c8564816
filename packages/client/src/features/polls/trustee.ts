import { concatBytes, equalBytes, randomBytes } from '@noble/curves/utils.js'
import { ballotLayout, isKeyShare, KEY_SHARE_BYTES } from '@sotto/he-wasm/polls'
import {
  ballotTranscript,
  type TrusteeObjection,
  pack,
  POLL_LIMITS,
  type TrusteeStep,
  unpack,
} from '@sotto/protocol'
import type { PollJobs } from './poll-jobs.ts'
import { digestOf } from '../../crypto/digest.ts'
import { createHpkeKeys, openWith, sealTo } from '../../crypto/hpke.ts'
import { announcementDigest, type PollTranscript } from './poll-transcript.ts'
import { commonSeedOf, Deal, jointKeyOf, Offer, shareInfo } from './joint-key.ts'
import type { Steps } from './step-runner.ts'

export interface TrusteeOptions {
  transcript: PollTranscript
  /** This trustee's index in the notice. */
  me: number
  jobs: PollJobs
  /** Signs a statement, and sends it to the leader to pass on. */
  publish: (step: TrusteeStep, body: Uint8Array) => void
  fetch(voters: number[]): void
}

/** Ends a trustee's steps when it finds that someone has cheated. Its message is a `TrusteeObjection`. */
class ObjectionError extends Error {}

function check(condition: unknown, objection: TrusteeObjection): asserts condition {
  if (!condition) throw new ObjectionError(objection)
}

const isIncreasing = (numbers: readonly number[]): boolean =>
  numbers.every((one, i) => i === 0 || one > numbers[i - 1]!)

/** One trustee's key generation, checks and decryption, each run once. It trusts neither leader nor server. */
export class Trustee {
  /** The secret key shares that it holds, by number. They are forgotten once they have been used. */
  readonly shares = new Map<number, Uint8Array>()
  readonly #options: TrusteeOptions
  /** The batch of ballots that it has asked the server for. One that has yet to arrive is undefined. */
  #ballots = new Map<number, Uint8Array | undefined>()

  constructor(options: TrusteeOptions) {
    this.#options = options
  }

  receiveBallot(voter: number, ballot: Uint8Array): void {
    if (this.#ballots.has(voter)) this.#ballots.set(voter, this.#ballots.get(voter) ?? ballot)
  }

  fetchMissingBallots(): void {
    const missing = [...this.#ballots].flatMap(([voter, ballot]) => (ballot ? [] : voter))
    if (missing.length > 0) this.#options.fetch(missing)
  }

  async *steps(): Steps {
    try {
      // All values are committed to before any is revealed, so no trustee can choose theirs to suit the others'.
      const { hpkeKey, hpkeKeys } = await createHpkeKeys()
      const offers = yield* this.#agreeOnSeed(hpkeKey)
      yield* this.#dealShares(offers)
      await this.#acceptShares(hpkeKeys)

      yield* this.#signList()
      yield* this.#verifyTotal()
      yield* this.#decryptTotal()
    } catch (error) {
      if (!(error instanceof ObjectionError)) throw error
      this.#options.publish('refusal', pack(error.message))
    } finally {
      this.shares.clear()
    }
  }

  /** Commit and reveal for the seed of the common polynomial. Returns every trustee's offer. */
  async *#agreeOnSeed(hpkeKey: Uint8Array): Steps<Offer[]> {
    const { transcript, me } = this.#options
    const seed = randomBytes(32)
    const offer = pack({ hpkeKey, seedCommitment: this.#commitment(me, seed) })
    const offers = (yield* this.#exchange('offer', offer)).map((body) => unpack(Offer, body))
    const wellFormed = offers.every((one) => one !== undefined)
    check(wellFormed && equalBytes(transcript.statement('offer', me)!, offer), 'broken-pledge')

    const seeds = yield* this.#exchange('seed', seed)
    for (const [trustee, revealed] of seeds.entries())
      check(equalBytes(this.#commitment(trustee, revealed), offers[trustee]!.seedCommitment), 'broken-pledge')
    return offers
  }

  /** Commit and reveal for this trustee's public key part and the encrypted shares that it deals. */
  async *#dealShares(offers: Offer[]): Steps {
    const { transcript, me, jobs } = this.#options
    const numbers = this.#shareNumbers(me, me)
    const { shares, publicKey } = await jobs.dealShares(commonSeedOf(transcript), numbers.length)
    numbers.forEach((number, i) => this.shares.set(number, shares[i]!))
    const encryptedShares: Deal['encryptedShares'] = []
    for (const holder of transcript.trustees) {
      const theirs = holder === me ? [] : this.#shareNumbers(me, holder).map((one) => this.shares.get(one)!)
      const info = shareInfo(transcript, me, holder)
      const sealed =
        theirs.length > 0 ? await sealTo(offers[holder]!.hpkeKey, info, concatBytes(...theirs)) : null
      check(sealed !== undefined, 'bad-share')
      encryptedShares.push(sealed)
    }
    const deal = pack({ publicKey, encryptedShares })
    yield* this.#exchange('deal-commitment', this.#commitment(me, deal))
    yield* this.#exchange('deal', deal)
  }

  async #acceptShares(hpkeKeys: CryptoKeyPair): Promise<void> {
    const { transcript, me, publish } = this.#options
    for (const [dealer, deal] of transcript.allStatements('deal')!.entries()) {
      const commitment = transcript.statement('deal-commitment', dealer)!
      check(equalBytes(this.#commitment(dealer, deal), commitment), 'broken-pledge')
      const due = this.#shareNumbers(dealer, me)
      if (dealer === me || due.length === 0) continue
      const sealed = unpack(Deal, deal)?.encryptedShares[me]
      const dealt = sealed && (await openWith(hpkeKeys, shareInfo(transcript, dealer, me), sealed))
      check(dealt?.length === due.length * KEY_SHARE_BYTES, 'bad-share')
      for (const [i, number] of due.entries())
        this.shares.set(number, dealt.slice(i * KEY_SHARE_BYTES, (i + 1) * KEY_SHARE_BYTES))
    }
    const jointKey = jointKeyOf(transcript)
    check(jointKey && [...this.shares.values()].every(isKeyShare), 'bad-share')
    publish('key', announcementDigest(jointKey))
  }

  /** Voters reveal ballots only after this list of commitments is signed, so none can be derived from another. */
  async *#signList(): Steps {
    const { transcript } = this.#options
    yield () => transcript.announced('list')
    const { commitments } = transcript.announced('list')!
    check(isIncreasing(commitments.map(([voter]) => voter)), 'unsigned-ballot')
    check(
      commitments.every(([voter, digest, signature]) => transcript.isSigned({ voter, digest, signature })),
      'unsigned-ballot',
    )
    check(commitments.length >= transcript.parameters.quorum, 'too-few-ballots')
    this.#options.publish('list', transcript.digestFor('list')!)
  }

  /** Adds up the signed ballots itself, so that the total that it signs cannot be one voter's ballot. */
  async *#verifyTotal(): Steps {
    const { transcript } = this.#options
    yield () => transcript.announced('set')
    const { voters, sum: claimed } = transcript.announced('set')!
    const { commitments } = transcript.announced('list')!
    const digests = new Map(commitments.map(([voter, digest]) => [voter, digest]))
    check(isIncreasing(voters) && voters.every((voter) => digests.has(voter)), 'unsigned-ballot')
    check(voters.length >= transcript.parameters.quorum, 'too-few-ballots')

    const layout = ballotLayout(transcript.parameters.scaling.slots)
    const sum = layout.zeros()
    for (let at = 0; at < voters.length; at += POLL_LIMITS.fetch) {
      this.#ballots = new Map(voters.slice(at, at + POLL_LIMITS.fetch).map((voter) => [voter, undefined]))
      this.fetchMissingBallots()
      yield () => [...this.#ballots.values()].every(Boolean)
      for (const [voter, ballot] of this.#ballots) {
        const ciphertext = layout.read(ballot!)
        const hashed = new Uint8Array(ballotTranscript(transcript.id, voter, ballot!))
        // The ballots come to megabytes, so this uses the platform's native hash.
        const digest = await crypto.subtle.digest('SHA-256', hashed)
        check(ciphertext && equalBytes(new Uint8Array(digest), digests.get(voter)!), 'wrong-ballot')
        layout.add(sum, ciphertext)
      }
    }
    this.#ballots.clear()
    check(equalBytes(layout.write(sum), claimed), 'wrong-total')
    this.#options.publish('set', transcript.digestFor('set')!)
  }

  /** Publishes decryption shares for a single total, once every remaining trustee has signed it. */
  async *#decryptTotal(): Steps {
    const { transcript, publish, jobs } = this.#options
    const disputed = (): boolean =>
      transcript.contradicted || transcript.isDisputed('list') || transcript.isDisputed('set')
    yield () => disputed() || (transcript.isAgreed('set') && !transcript.failure)
    check(!disputed(), 'differing-sets')
    const held = [...this.shares].sort(([a], [b]) => a - b).map(([, share]) => share)
    this.shares.clear()
    const { sum } = transcript.announced('set')!
    const decryptionShares = await jobs.createDecryptionShares(held, sum, transcript.parameters.scaling)
    publish('partials', concatBytes(...decryptionShares))
    yield () => transcript.contradicted
    throw new ObjectionError('second-opening')
  }

  async *#exchange(step: TrusteeStep, body: Uint8Array): Steps<Uint8Array[]> {
    const { transcript, publish } = this.#options
    publish(step, body)
    yield () => transcript.allStatements(step)
    return transcript.allStatements(step)!
  }

  #commitment(trustee: number, value: Uint8Array): Uint8Array {
    return digestOf('commitment', this.#options.transcript.id, trustee, value)
  }

  #shareNumbers(dealer: number, holder: number): number[] {
    return this.#options.transcript.parameters.shares.flatMap((share, number) =>
      share.dealer === dealer && share.holders.includes(holder) ? number : [],
    )
  }
}
