import { equalBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import {
  type BoardPost,
  type PollAbortReason,
  type PollNotice,
  type PollPost,
  type Signer,
  t,
  UserError,
} from '@sotto/protocol'
import type { FeatureContext } from '../feature-context.ts'
import { Auditor } from './auditor.ts'
import { BoardClient, type BoardReply } from './board-client.ts'
import type { Vote } from './count/vote.ts'
import { IdentityCheck } from './identity-check.ts'
import { ballotsOf, isShowOfHands } from './notice.ts'
import { noticeProblem } from './notice-problems.ts'
import { PollChannel } from './poll-channel.ts'
import type { PollJobs } from './poll-jobs.ts'
import type { PollState } from './poll-state.ts'
import { PollTranscript } from './poll-transcript.ts'
import type { RoleContext } from './role.ts'
import { isSignedBy, keyOfPost, pollIdOf, signPost, type Unsigned } from './statements.ts'
import { StepRunner, type Steps } from './step-runner.ts'
import { Trustee } from './trustee.ts'
import { Voter } from './voter.ts'

/** A poll that no leader names is given up once nothing has happened in it for this long. */
const ORPHAN_MS = 15_000

export type FailureReason = PollAbortReason | NonNullable<Auditor['failure']> | 'objection' | 'no-memory'

/** The parts that need the notice. */
export interface PollRoles {
  transcript: PollTranscript
  identities: IdentityCheck
  auditor: Auditor
  voter: Voter | undefined
  /** This member's index among the trustees. */
  trustee: number | undefined
}

export interface PollParticipantOptions extends Pick<
  FeatureContext,
  'meeting' | 'identity' | 'member' | 'name' | 'now' | 'send' | 'track' | 'mayLead'
> {
  jobs: PollJobs
  /** Stores the state at once. */
  save: () => void
  /** Called when anything about the poll may have changed. */
  changed: () => void
}

/** One member's side of one poll, as a voter, a trustee, both or neither. It follows the poll's board. */
export class PollParticipant {
  readonly state: PollState
  readonly channel: PollChannel
  readonly board: BoardClient
  roles: PollRoles | undefined
  /** In a show of hands, the leader's latest word on each hand. The count uses the signed ballots. */
  hands: Uint8Array | undefined
  readonly #options: PollParticipantOptions
  readonly #runners: StepRunner[] = []
  /** Posts that came before the notice, without which they cannot be checked. */
  #early: { post: PollPost; seat: number }[] = []
  #givenUp: FailureReason | undefined
  /** Since when snapshots have not named this poll, with nothing happening in it. */
  #idleSince: number | undefined
  /** The membership by which this member last objected. */
  #objectedWith: unknown

  constructor(state: PollState, options: PollParticipantOptions) {
    this.state = state
    this.#options = options
    this.channel = new PollChannel(state.id, state.key)
    this.board = new BoardClient(this.channel.board, {
      ...options,
      receive: (post) => this.#receivePost(post),
    })
  }

  /** A result stands whatever the leader says. */
  get failure(): FailureReason | undefined {
    const { auditor, identities, transcript } = this.roles ?? {}
    if (auditor?.result) return undefined
    if (identities?.objector !== undefined) return 'objection'
    const noMemory = this.board.full ? 'no-memory' : undefined
    return auditor?.failure ?? transcript?.announced('abandoned')?.reason ?? noMemory ?? this.#givenUp
  }

  get over(): boolean {
    return this.roles?.auditor.result !== undefined || this.failure !== undefined
  }

  get isOpen(): boolean {
    return (
      this.roles !== undefined &&
      !this.over &&
      this.state.votes !== undefined &&
      !this.state.castOn &&
      !this.roles.transcript.announced('close')
    )
  }

  choose(vote: Vote | undefined, ballot: number | undefined): void {
    const voter = this.roles?.voter
    if (!voter) throw new UserError('state', t('You are not on the roll of this poll.'))
    if (!this.isOpen) throw new UserError('state', t('This poll is closed.'))
    voter.choose(vote, ballot)
  }

  /** Signs a post, and keeps it on the board. */
  post(unsigned: Unsigned, signer: Signer, attachments: Uint8Array[] = []): PollPost {
    const post = signPost({ ...unsigned, attachments: attachments.map((item) => sha256(item)) }, signer)
    this.board.post(
      { key: keyOfPost(post), body: this.channel.seal(post), attachments },
      post.type === 'objection',
    )
    return post
  }

  receive(reply: BoardReply): void {
    this.board.receive(reply)
    this.advance()
  }

  /** `isNamed` is whether the snapshot names this poll. */
  afterSnapshot(isNamed: boolean): void {
    const now = this.#options.now()
    const isActive = isNamed || this.#runners.some(({ working }) => working)
    this.#idleSince = isActive ? undefined : (this.#idleSince ?? now)
    if (now - (this.#idleSince ?? now) > ORPHAN_MS) this.giveUp('leader-changed')
    // A leader could close the board and open it again, to be rid of an objection.
    if (isNamed || !this.over || !this.board.missing) this.board.resume()
    this.advance()
  }

  giveUp(reason: FailureReason): void {
    this.#givenUp ??= reason
    this.#eraseSecrets()
  }

  /** The leader who starts a poll has its notice already. */
  begin(notice: PollNotice): PollRoles {
    const { identity, jobs, save } = this.#options
    const transcript = new PollTranscript(notice, this.state.id)
    const context: RoleContext = {
      transcript,
      jobs,
      state: this.state,
      save,
      post: (statement, body = new Uint8Array(), attachments) =>
        void this.post({ ...statement, body, attachments: [] }, identity, attachments),
      attachments: (digests) => this.board.attachments(digests),
    }
    const ballots = ballotsOf(notice, identity.publicKey)
    const trustee = notice.trustees.findIndex(({ key }) => equalBytes(key, identity.publicKey))
    const roles = (this.roles = {
      transcript,
      identities: new IdentityCheck(this.#options, transcript),
      auditor: new Auditor(context),
      voter: ballots.length > 0 ? new Voter(context, ballots) : undefined,
      trustee: trustee < 0 ? undefined : trustee,
    })
    for (const { post, seat } of this.#early.splice(0)) this.#add(roles, post, seat)
    this.#runners.push(new StepRunner(this.#startRoles(context, roles)))
    return roles
  }

  advance(): void {
    const { identity, track, changed } = this.#options
    const roles = this.roles ?? this.#readNotice()
    roles?.identities.update(this.board)
    const objection = !roles?.transcript.set && roles?.identities.ownObjection
    if (objection && objection.membership !== this.#objectedWith) {
      this.#objectedWith = objection.membership
      this.#add(roles, this.post(objection, identity), 0)
    }
    this.#eraseSecrets()
    for (const runner of this.#runners)
      track(runner.advance().then((moved) => (moved ? this.advance() : undefined)))
    changed()
  }

  async *#startRoles(
    context: RoleContext,
    { transcript, identities, auditor, voter, trustee }: PollRoles,
  ): Steps {
    const { notice } = transcript
    if (!isShowOfHands(notice) && !(await context.jobs.prepare(notice.question))) return
    const steps = [
      auditor.steps(),
      voter?.steps(() => identities.passed),
      trustee === undefined ? undefined : new Trustee(context, auditor, trustee).steps(),
    ]
    this.#runners.push(...steps.flatMap((one) => (one ? new StepRunner(one) : [])))
    yield () => true
  }

  /** A trustee that has approved a set keeps its secrets through a failure, since the others may still open it. */
  #eraseSecrets(): void {
    const { state, over, roles } = this
    const isCounted = roles?.auditor.result ?? roles?.auditor.failure
    const dropsVotes = state.votes !== undefined && (over || roles?.transcript.set !== undefined)
    const dropsShares =
      state.trustee !== undefined && over && (isCounted !== undefined || !state.trustee.approved)
    if (!dropsVotes && !dropsShares && (state.over || !over)) return
    if (dropsVotes) state.votes = undefined
    if (dropsShares) state.trustee = undefined
    state.over ||= over
    this.#options.save()
  }

  #receivePost(sealed: BoardPost): string | undefined {
    const post = this.channel.open(sealed)
    if (!post) return undefined
    this.#idleSince = undefined
    if (this.roles) return this.#add(this.roles, post, sealed.seat) ? keyOfPost(post) : undefined
    this.#early.push({ post, seat: sealed.seat })
    return undefined
  }

  #readNotice(): PollRoles | undefined {
    for (const { post } of this.#early) {
      const pieces =
        post.type === 'notice' && this.#isAnnounced(post) && this.board.attachments(post.attachments)
      const notice = pieces && this.channel.openNotice(pieces)
      if (notice && equalBytes(pollIdOf(notice), this.state.id) && !noticeProblem(notice))
        return this.begin(notice)
    }
    return undefined
  }

  #isAnnounced(post: PollPost & { key: Uint8Array }): boolean {
    return equalBytes(post.on, this.state.id) && this.#options.mayLead(post.key) && isSignedBy(post, post.key)
  }

  /** Returns false if the post is forged. */
  #add({ transcript, identities }: PollRoles, post: PollPost, seat: number): boolean {
    if ('index' in post) return transcript.addStatement(post, seat)
    if (post.type !== 'objection') {
      if (!this.#isAnnounced(post)) return false
      transcript.addAnnouncement(post)
      return true
    }
    if (!equalBytes(post.on, this.state.id) || !isSignedBy(post, post.key)) return false
    identities.addObjection(post)
    identities.update(this.board)
    return true
  }
}
