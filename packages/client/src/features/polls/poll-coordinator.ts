import { equalBytes } from '@noble/curves/utils.js'
import { type Announcement, type PollAbortReason, type Statement, t, UserError } from '@sotto/protocol'
import type { LeaderContext } from '../../session/leader/leader-feature.ts'
import { isCountable, isShowOfHands, trusteesNeeded } from './notice.ts'
import type { PollParticipant, PollRoles } from './poll-participant.ts'
import type { PollTranscript } from './poll-transcript.ts'
import { digestsOf, type Statements } from './statements.ts'

/** Each runs from the last progress. */
const TIMEOUT_MS = {
  /** For a voter's ballot, after the close. */
  voters: 15_000,
  /** For a trustee who is present, once the others are enough. */
  spareTrustee: 10_000,
  /** For a trustee who is needed and has left. */
  absentTrustee: 60_000,
  stalled: 180_000,
}

type Content<Post = Announcement> = Post extends unknown
  ? Omit<Post, 'on' | 'key' | 'attachments' | 'signature'>
  : never

/** The leader's side of one poll. It announces each stage and keeps the time, and learns no secret. */
export class PollCoordinator {
  readonly poll: PollParticipant
  readonly #transcript: PollTranscript
  readonly #context: LeaderContext
  #progress = { count: -1, at: 0 }
  /** The chair's own choice about the missing ballots, which overrides the timeout. */
  #missingBallots: 'wait' | 'skip' | undefined
  /** The choices that this leader has posted. */
  readonly #chosen = new Set<Announcement['type']>()

  /** It signs again what earlier leaders have announced, since their certificates may not last. */
  constructor(poll: PollParticipant, { transcript }: PollRoles, context: LeaderContext) {
    this.poll = poll
    this.#transcript = transcript
    this.#context = context
    if (poll.over) return
    for (const earlier of transcript.announcements.slice())
      this.#announce(earlier, poll.board.attachments(earlier.attachments))
  }

  /** The time until the count goes on without the missing ballots. Undefined if the chair has chosen to wait. */
  get secondsLeft(): number | undefined {
    const leftMs = this.#progress.at + TIMEOUT_MS.voters - this.#context.now()
    return this.#missingBallots === 'wait' ? undefined : Math.max(0, Math.ceil(leftMs / 1000))
  }

  /** The people whose next statement the poll is waiting for, by member number. */
  get awaited(): number[] {
    const { notice, open, list, set, handedIn } = this.#transcript
    const lacking = (type: Statement['type'], on: Uint8Array): number[] =>
      this.#fromTrustees(type, on).flatMap((statement, i) =>
        statement || open?.vouches[i] === null ? [] : notice.trustees[i]!.member,
      )
    if (this.poll.over) return []
    if (!open) return lacking('vouch', this.#transcript.id)
    if (set) return lacking(this.poll.roles!.auditor.approvals ? 'totals' : 'approval', set.stage)
    if (list) return lacking('report', list.stage)
    const missing = this.#transcript.announced('close')
      ? notice.roll.filter((_, index) => !handedIn[index])
      : []
    return [...new Set(missing.map(({ member }) => member))]
  }

  announceNotice(): void {
    this.#announce({ type: 'notice' }, this.poll.channel.sealNotice(this.#transcript.notice))
  }

  close(): void {
    this.#announce({ type: 'close' })
  }

  cancel(): void {
    if (this.#hasChosen('set')) throw new UserError('state', t('The tellers are already counting.'))
    this.#abandon('cancelled')
  }

  waitForBallots(): void {
    this.#missingBallots = 'wait'
  }

  countBallots(): void {
    const transcript = this.#transcript
    if (!transcript.announced('close')) throw new UserError('state', t('Close the poll first.'))
    if (!isCountable(transcript.notice, transcript.handedIn))
      throw new UserError(
        'state',
        t('Too few ballots are in. More than half of the roll is needed, and at least three.'),
      )
    this.#missingBallots = 'skip'
    this.advance()
  }

  /** Nobody could post while the leader's connection was down, for all it knows. */
  restartTimeouts(): void {
    this.#progress.count = -1
  }

  /** Announces the next stage, or gives up, if it is time to. */
  advance(): void {
    const transcript = this.#transcript
    const { notice, open } = transcript
    if (this.poll.over || !this.poll.board.caughtUp) return
    const { awaited } = this
    const count = transcript.announcements.length * 2 ** 16 + awaited.length
    if (count !== this.#progress.count) this.#progress = { count, at: this.#context.now() }
    const waitedMs = this.#context.now() - this.#progress.at

    if (open && !transcript.announced('close')) return
    if (open && !transcript.announced('list')) {
      const isDue = this.#missingBallots ? this.#missingBallots === 'skip' : waitedMs > TIMEOUT_MS.voters
      if (awaited.length > 0 && !isDue) return
      return isCountable(notice, transcript.handedIn)
        ? this.#announceList()
        : this.#abandon('too-few-ballots')
    }

    const present = new Set(this.#context.roster.present.map(({ record }) => record.member))
    const isWorthWaiting =
      waitedMs <= TIMEOUT_MS.spareTrustee && awaited.some((member) => present.has(member))
    if (this.#chooseStatements(isWorthWaiting)) return
    const staying = notice.trustees.filter(({ member }) => present.has(member)).length
    if (staying < trusteesNeeded(notice) && waitedMs > TIMEOUT_MS.absentTrustee)
      this.#abandon(open ? 'too-few-trustees' : 'trustee-left')
    else if (waitedMs > TIMEOUT_MS.stalled) this.#abandon('stalled')
  }

  /** Takes the step that waits for the trustees, if enough of them have answered. Returns whether it did. */
  #chooseStatements(isWorthWaiting: boolean): boolean {
    const transcript = this.#transcript
    const { notice, list, set } = transcript
    const isEnough = (statements: Statements): boolean =>
      !isWorthWaiting && statements.filter(Boolean).length >= trusteesNeeded(notice)
    if (!this.#hasChosen('open')) {
      const vouches = this.#fromTrustees('vouch', transcript.id)
      if (!isEnough(vouches)) return false
      this.#announce({ type: 'open', vouches: digestsOf(vouches) })
    } else if (list && !this.#hasChosen('set')) {
      const reports = this.#fromTrustees('report', list.stage).map((one, i) =>
        transcript.open!.vouches[i] ? one : null,
      )
      if (transcript.omitsBallots(list)) this.#announceList()
      else if (isEnough(reports))
        this.#announce({ type: 'set', ballots: digestsOf(list.ballots), reports: digestsOf(reports) })
      else return false
    } else {
      if (set && isShowOfHands(notice)) this.#approveHands(set.stage)
      return false
    }
    return true
  }

  #approveHands(on: Uint8Array): void {
    const { signer } = this.#context
    const index = this.#transcript.notice.chairs.findIndex((key) => equalBytes(key, signer.publicKey))
    if (index < 0) this.#abandon('leader-changed')
    else this.poll.post({ type: 'approval', index, on, body: new Uint8Array(), attachments: [] }, signer)
  }

  #fromTrustees(type: Statement['type'], on: Uint8Array): Statements {
    const posted = this.#transcript.statements(type, on)
    return this.#transcript.notice.trustees.map(
      (_, trustee) => posted.find(({ index }) => index === trustee) ?? null,
    )
  }

  #announceList(): void {
    this.#announce({ type: 'list', ballots: digestsOf(this.#transcript.handedIn) })
  }

  #abandon(reason: PollAbortReason): void {
    this.#announce({ type: 'abandoned', reason })
  }

  #announce(content: Content, attachments?: Uint8Array[]): void {
    const { signer } = this.#context
    const unsigned = { ...content, on: this.#transcript.id, key: signer.publicKey, attachments: [] }
    const announcement = this.poll.post(unsigned, signer, attachments) as Announcement
    // Another leader's choice may reach the board first, so this one's counts only once it is read back.
    if (content.type === 'open' || content.type === 'set') this.#chosen.add(content.type)
    else this.#transcript.addAnnouncement(announcement)
  }

  #hasChosen(type: 'open' | 'set'): boolean {
    return this.#chosen.has(type) || this.#transcript.announced(type) !== undefined
  }
}
