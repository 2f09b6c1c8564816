import { equalBytes, randomBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import type { Statement } from '@sotto/protocol'
import { deriveKey } from '../../crypto/kdf.ts'
import { writeComplaints } from './audit.ts'
import type { Auditor } from './auditor.ts'
import { votersNeeded } from './notice.ts'
import type { PollState } from './poll-state.ts'
import type { RoleContext } from './role.ts'
import { keyOfPost } from './statements.ts'
import { type Steps, until } from './step-runner.ts'

/** One trustee's steps. It trusts neither leader nor server, and after a reload takes the same steps again. */
export class Trustee {
  readonly #context: RoleContext
  readonly #auditor: Auditor
  /** Its index in the notice. */
  readonly #me: number
  /** Its share of each valid ballot that it has seen. It is undefined if the ballot's box was bad. */
  readonly #shares = new Map<string, Uint8Array | undefined>()

  constructor(context: RoleContext, auditor: Auditor, me: number) {
    this.#context = context
    this.#auditor = auditor
    this.#me = me
  }

  async *steps(): Steps {
    const { transcript, jobs, state } = this.#context
    const { notice, id } = transcript
    if (!state.trustee && (state.over || transcript.announced('open'))) return
    const secrets = (state.trustee ??= {
      seed: randomBytes(32),
      ...(await jobs.createKeyShare(notice.question, id)),
    })
    this.#context.save()
    const secretKeys = notice.roll.map((_, index) => deriveKey(secrets.seed, 'box key', index))
    const keys = await jobs.boxKeys(secretKeys)
    this.#post('vouch', id, secrets.publicKey, keys)

    // If the chosen vouch is from a device whose state is lost, that device may have approved another set.
    const { vouches } = yield* until(() => transcript.open)
    if (!equalBytes(vouches[this.#me]?.attachments[0] ?? new Uint8Array(), sha256(keys[0]!))) return
    yield* this.#reportOnLists(secretKeys)
    yield* this.#count(secrets, secretKeys)
    this.#shares.clear()
  }

  /** It reports on no list that omits a ballot which it has seen, so a leader cannot drop one from the board. */
  async *#reportOnLists(secretKeys: Uint8Array[]): Steps {
    const { transcript } = this.#context
    for (let reported: unknown; ;) {
      yield () =>
        transcript.set ?? (transcript.list !== reported && !transcript.omitsBallots(transcript.list!))
      if (transcript.set) return
      const list = transcript.list!
      // The boxes are fetched while the proofs are being checked.
      this.#context.attachments(list.ballots.flatMap((ballot) => ballot?.attachments[this.#me] ?? []))
      const valid = (await this.#auditor.audit!.validOf(list.ballots)).filter((ballot) => ballot !== null)
      const shares = yield* this.#openBoxes(valid, secretKeys)
      const complaints = valid
        .filter((_, i) => !shares[i])
        .map(({ index }) => ({ index, secretKey: secretKeys[index]! }))
      this.#post('report', list.stage, writeComplaints(complaints))
      reported = list
    }
  }

  /** Approves one set. Its sums follow once enough trustees have approved the same, and enough people have voted. */
  async *#count(secrets: NonNullable<PollState['trustee']>, secretKeys: Uint8Array[]): Steps {
    const { transcript, jobs, state } = this.#context
    const auditor = this.#auditor
    const { stage, ballots } = transcript.set!
    if (secrets.approved ? !equalBytes(secrets.approved, stage) : state.over && !auditor.approvals) return
    secrets.approved = stage
    this.#context.save()
    this.#post('approval', stage)

    const { counted, total } = yield* until(() => auditor.judgement)
    const shares = yield* this.#openBoxes(
      counted.map((index) => ballots[index]!),
      secretKeys,
    )
    // Its complaint did not reach the set in time. A sum without that share would look like a lie.
    if (!shares.every((share) => share !== undefined)) return
    const sums = await jobs.run('addShares', transcript.open!.terms, total, shares, secrets.keyShare)
    yield () => auditor.approvals
    this.#post('turnout', stage, sums.turnout)
    yield () => auditor.turnout !== undefined
    if (auditor.turnout! >= votersNeeded(transcript.notice)) this.#post('totals', stage, sums.totals)
  }

  async *#openBoxes(ballots: Statement[], secretKeys: Uint8Array[]): Steps<(Uint8Array | undefined)[]> {
    const { transcript, jobs } = this.#context
    const trustee = this.#me
    const fresh = ballots.filter((ballot) => !this.#shares.has(keyOfPost(ballot)))
    const boxes = yield* until(() =>
      this.#context.attachments(fresh.map(({ attachments }) => attachments[trustee]!)),
    )
    const dealt = fresh.map(({ index, body }, i) => ({
      index,
      body,
      trustee,
      box: boxes[i]!,
      secretKey: secretKeys[index]!,
    }))
    const shares = dealt.length > 0 ? await jobs.openBoxes(transcript.open!.terms, dealt) : []
    for (const [i, ballot] of fresh.entries()) this.#shares.set(keyOfPost(ballot), shares[i])
    return ballots.map((ballot) => this.#shares.get(keyOfPost(ballot)))
  }

  #post(type: Statement['type'], on: Uint8Array, body?: Uint8Array, attachments?: Uint8Array[]): void {
    this.#context.post({ type, index: this.#me, on }, body, attachments)
  }
}
