import { equalBytes, randomBytes } from '@noble/curves/utils.js'
import { concatBytes } from '@noble/hashes/utils.js'
import { ballotLayout, isKeyShare, KEY_SHARE_BYTES } from '@sotto/he-wasm/polls'
import {
  ballotTranscript,
  type TrusteeObjection,
  pack,
  POLL_LIMITS,
  type TrusteeStep,
  transcript as encode,
  unpack,
} from '@sotto/protocol'
import type { PollJobs } from './poll-jobs.ts'
import { digestOf } from '../../crypto/digest.ts'
import { createHpkeKeys, openWith, sealTo } from '../../crypto/hpke.ts'
import { announcementDigest, type PollTranscript } from './poll-transcript.ts'
import { commonSeedOf, Deal, jointKeyOf, Offer } from './joint-key.ts'
import type { Steps } from './step-runner.ts'

export interface TrusteeOptions {
  transcript: PollTranscript
  /** This trustee's place in the notice. */
  me: number
  jobs: PollJobs
  say: (step: TrusteeStep, body: Uint8Array) => void
  fetch(voters: number[]): void
}

class ObjectionError extends Error {
  readonly objection: TrusteeObjection

  constructor(objection: TrusteeObjection) {
    super(objection)
    this.objection = objection
  }
}

function insist(condition: unknown, objection: TrusteeObjection): asserts condition {
  if (!condition) throw new ObjectionError(objection)
}

const isRising = (numbers: readonly number[]): boolean =>
  numbers.every((one, i) => i === 0 || one > numbers[i - 1]!)

/** One trustee's part in one poll. It believes neither the leader nor the server, and its steps run only once. */
export class Trustee {
  /** By each share's number. They are let go once they have been used. */
  readonly shares = new Map<number, Uint8Array>()
  readonly #options: TrusteeOptions
  readonly #transcript: PollTranscript
  /** Those that have been asked for, and have or have not come. */
  #ballots = new Map<number, Uint8Array | undefined>()

  constructor(options: TrusteeOptions) {
    this.#options = options
    this.#transcript = options.transcript
  }

  receiveBallot(voter: number, ballot: Uint8Array): void {
    if (this.#ballots.has(voter)) this.#ballots.set(voter, this.#ballots.get(voter) ?? ballot)
  }

  /** After a lost connection. */
  fetchMissingBallots(): void {
    const missing = [...this.#ballots].flatMap(([voter, ballot]) => (ballot ? [] : voter))
    if (missing.length > 0) this.#options.fetch(missing)
  }

  async *steps(): Steps {
    try {
      yield* this.#makeKey()
      yield* this.#signList()
      yield* this.#signSet()
      yield* this.#open()
    } catch (error) {
      if (!(error instanceof ObjectionError)) throw error
      this.#options.say('refusal', pack(error.objection))
    } finally {
      this.shares.clear()
    }
  }

  /** Seeds, and then parts of the public key, are each pledged before any is shown. So nobody can choose theirs to suit. */
  async *#makeKey(): Steps {
    const [transcript, { me, say, jobs }] = [this.#transcript, this.#options]
    const pledgeOf = (trustee: number, body: Uint8Array): Uint8Array =>
      digestOf('pledge', transcript.id, trustee, body)
    const [{ hpkeKey, hpkeKeys }, seed] = [await createHpkeKeys(), randomBytes(32)]
    const offer = pack({ hpkeKey, seedDigest: pledgeOf(me, seed) })
    say('offer', offer)
    yield () => transcript.allStatements('offer')
    const offers = transcript.allStatements('offer')!.map((body) => unpack(Offer, body))
    insist(
      offers.every((one) => one !== undefined) && equalBytes(transcript.statement('offer', me)!, offer),
      'broken-pledge',
    )

    say('seed', seed)
    yield () => transcript.allStatements('seed')
    insist(
      transcript
        .allStatements('seed')!
        .every((body, one) => equalBytes(pledgeOf(one, body), offers[one]!.seedDigest)),
      'broken-pledge',
    )

    const commonSeed = commonSeedOf(transcript)
    const numbers = this.#between(me, me)
    const { shares, publicKey } = await jobs.dealShares(commonSeed, numbers.length)
    numbers.forEach((number, i) => this.shares.set(number, shares[i]!))
    const infoFor = (dealer: number, holder: number): Uint8Array =>
      encode('shares', commonSeed, dealer, holder)
    const parcels: Deal['parcels'] = []
    for (const holder of transcript.trustees) {
      const theirs = holder === me ? [] : this.#between(me, holder).map((number) => this.shares.get(number)!)
      const parcel =
        theirs.length > 0
          ? await sealTo(offers[holder]!.hpkeKey, infoFor(me, holder), concatBytes(...theirs))
          : null
      insist(parcel !== undefined, 'bad-share')
      parcels.push(parcel)
    }
    const deal = pack({ publicKey, parcels })
    say('deal-commitment', pledgeOf(me, deal))
    yield () => transcript.allStatements('deal-commitment')

    say('deal', deal)
    yield () => transcript.allStatements('deal')
    for (const [dealer, body] of transcript.allStatements('deal')!.entries()) {
      insist(
        equalBytes(pledgeOf(dealer, body), transcript.statement('deal-commitment', dealer)!),
        'broken-pledge',
      )
      const due = this.#between(dealer, me)
      if (dealer === me || due.length === 0) continue
      const parcel = unpack(Deal, body)?.parcels[me]
      const dealt = parcel && (await openWith(hpkeKeys, infoFor(dealer, me), parcel))
      insist(dealt?.length === due.length * KEY_SHARE_BYTES, 'bad-share')
      due.forEach((number, i) =>
        this.shares.set(number, dealt.slice(i * KEY_SHARE_BYTES, (i + 1) * KEY_SHARE_BYTES)),
      )
    }
    const jointKey = jointKeyOf(transcript)
    insist(jointKey && [...this.shares.values()].every(isKeyShare), 'bad-share')
    say('key', announcementDigest(jointKey))
  }

  /** Voters show no ballot until this is done, so none can be made from another's. */
  async *#signList(): Steps {
    const transcript = this.#transcript
    yield () => transcript.announced('list')
    const { commitments } = transcript.announced('list')!
    insist(isRising(commitments.map(([voter]) => voter)), 'unsigned-ballot')
    insist(
      commitments.every(([voter, digest, signature]) => transcript.isSigned({ voter, digest, signature })),
      'unsigned-ballot',
    )
    insist(commitments.length >= transcript.parameters.quorum, 'too-few-ballots')
    this.#options.say('list', transcript.digestFor('list')!)
  }

  async *#signSet(): Steps {
    const transcript = this.#transcript
    yield () => transcript.announced('set')
    const { voters, sum: claimed } = transcript.announced('set')!
    const digests = new Map(
      transcript.announced('list')!.commitments.map(([voter, digest]) => [voter, digest]),
    )
    insist(isRising(voters) && voters.every((voter) => digests.has(voter)), 'unsigned-ballot')
    insist(voters.length >= transcript.parameters.quorum, 'too-few-ballots')

    const layout = ballotLayout(transcript.parameters.scaling.slots)
    const sum = layout.zeros()
    for (let at = 0; at < voters.length; at += POLL_LIMITS.fetch) {
      this.#ballots = new Map(voters.slice(at, at + POLL_LIMITS.fetch).map((voter) => [voter, undefined]))
      this.fetchMissingBallots()
      yield () => [...this.#ballots.values()].every(Boolean)
      for (const [voter, ballot] of this.#ballots) {
        const term = layout.read(ballot!)
        // The platform's hash, since these come to megabytes.
        const digest = await crypto.subtle.digest(
          'SHA-256',
          new Uint8Array(ballotTranscript(transcript.id, voter, ballot!)),
        )
        insist(term && equalBytes(new Uint8Array(digest), digests.get(voter)!), 'wrong-ballot')
        layout.add(sum, term)
      }
    }
    this.#ballots.clear()
    insist(equalBytes(layout.write(sum), claimed), 'wrong-total')
    this.#options.say('set', transcript.digestFor('set')!)
  }

  async *#open(): Steps {
    const [transcript, { say, jobs }] = [this.#transcript, this.#options]
    const disputed = (): boolean =>
      transcript.contradicted || transcript.isDisputed('list') || transcript.isDisputed('set')
    yield () => disputed() || (transcript.isAgreed('set') && !transcript.failure)
    insist(!disputed(), 'differing-sets')
    const held = [...this.shares].sort(([a], [b]) => a - b).map(([, share]) => share)
    this.shares.clear()
    say(
      'partials',
      concatBytes(
        ...(await jobs.createDecryptionShares(
          held,
          transcript.announced('set')!.sum,
          transcript.parameters.scaling,
        )),
      ),
    )
    yield () => transcript.contradicted
    insist(false, 'second-opening')
  }

  /** The numbers of the shares that one trustee deals and the other holds. */
  #between(dealer: number, holder: number): number[] {
    return this.#transcript.parameters.shares.flatMap((share, number) =>
      share.dealer === dealer && share.holders.includes(holder) ? number : [],
    )
  }
}
