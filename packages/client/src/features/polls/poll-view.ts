import { bytesToHex } from '@noble/curves/utils.js'
import { phrase, type PollNotice, type Question, type Rule, t } from '@sotto/protocol'
import type { MemberDirectory } from '../../session/member/member-directory.ts'
import { type BallotFault, type Judgement, type OpenPoll, type PollResult, readHand } from './audit.ts'
import type { Verdict } from './count/verdict.ts'
import { optionsOf, type Tally, type Vote } from './count/vote.ts'
import { isShowOfHands } from './notice.ts'
import type { FailureReason, PollParticipant, PollRoles } from './poll-participant.ts'
import type { PollProgress } from './polls-leader.ts'
import { codeOf, fingerprintOf, type Statements } from './statements.ts'

/** These two are for exports and the command line, which are in English. The page has whole sentences. */
export const BALLOT_FAULTS = {
  missing: 'no ballot reached the count',
  late: 'the ballot is on the board, but the list of ballots was fixed without it',
  invalid: 'the ballot was not a valid vote',
  'bad-share': 'the ballot gave a teller a false share',
} as const satisfies Record<BallotFault | 'late', string>

export const TRUSTEE_FAULTS = {
  'false-complaint': 'complained of a good ballot',
  'false-sum': 'gave a false sum',
} as const

export interface RollView {
  /** The member who casts this ballot. */
  member: number
  /** Their signing key, in hex. */
  key: string
  /** Whose ballot it is. For a proxy, `heldBy` is the name of the member. */
  name: string
  heldBy?: string
  weight: number
  /** In a show of hands, the option that they have chosen. */
  hand?: number
  /** Once the ballots have been checked: by which to find this one in the record, or why it was left out. */
  fingerprint?: string
  leftOut?: keyof typeof BALLOT_FAULTS
}

export interface PollView {
  /** In hex. It is the same for all who were shown the same question, rule, roll and trustees. */
  id: string
  /** When it began, by the leader's clock, in milliseconds since 1970. */
  date: number
  question: Question
  rule: Rule
  showOfHands: boolean
  roll: RollView[]
  /** `me` goes by this device's own key, and not by a name. A `fault` has been proved. */
  trustees: {
    member: number
    key: string
    name: string
    present: boolean
    me: boolean
    fault?: keyof typeof TRUSTEE_FAULTS
  }[]
  threshold: number
  /** A vote can already be chosen during `keys`. */
  stage: 'keys' | 'voting' | 'collecting' | 'opening' | 'result' | 'failed'
  /** Thirty digits, once voting is open. All who see a trustee's code have the same poll, and the same keys. */
  code: string | undefined
  /** A trustee has this person's name, and is someone else. */
  namesake?: boolean
  /** Present if this person is on the roll. */
  mine:
    | {
        /** Their indexes on the roll. `weight` and `vote` are those of the first. Votes go at the close. */
        ballots: { index: number; vote: Vote | undefined }[]
        weight: number
        vote: Vote | undefined
        /** Whether there is a result, with all of their ballots in it. */
        counted: boolean
        /** In English, since results are stored. `t` translates it. */
        problem: string | undefined
      }
    | undefined
  /** Only for the leader, while the poll runs. */
  progress?: PollProgress
  tally: Tally | undefined
  verdict: Verdict | undefined
  /** Whether this device has checked every proof, signature and sum of the result. An average has no proofs. */
  crossChecked: boolean
  /** The text of the file that `verifyRecord` and `sotto verify` check. */
  record: string | undefined
  /** The message is in English, since results are stored. `translateFailure` gives it in the user's language. */
  failure: { reason: FailureReason; message: string } | undefined
}

const FAILURES: Record<FailureReason, string> = {
  cancelled: phrase('The host cancelled this poll.'),
  'trustee-left': phrase('Too many tellers left before voting opened.'),
  'too-few-trustees': phrase('Too few tellers are left to count the ballots.'),
  'too-few-ballots': phrase(
    'Too few ballots came in. More than half of the roll is needed, and at least three.',
  ),
  'too-few-votes': phrase(
    'Fewer than three people voted, so the votes were not opened: the result would have shown them.',
  ),
  stalled: phrase('A teller or the server stopped answering.'),
  'no-memory': phrase('The server has no memory to spare for the ballots.'),
  'leader-changed': phrase(
    'Whoever leads the meeting now does not have this poll, or it ended while you were away.',
  ),
  objection: phrase(
    '{name} is listed in this poll with a key that is not theirs. Whoever set it up could have read the votes, so it was stopped.',
  ),
  'totals-disagree': phrase(
    'The total does not fit the ballots, so a party has cheated. There is no result.',
  ),
}
const AFTER_OBJECTOR = FAILURES.objection.replace('{name}', '')
const EVERY_PARTY = phrase('An average needs the numbers of every party, and not all of them came.')
const COUNT_HAD_BEGUN = phrase('The count had begun, so the host may have seen the result.')
const NOT_COUNTED: Record<keyof typeof BALLOT_FAULTS, string> = {
  missing: phrase('Your ballot was not counted: no ballot reached the count.'),
  late: phrase(
    'Your ballot was not counted: the ballot is on the board, but the list of ballots was fixed without it.',
  ),
  invalid: phrase('Your ballot was not counted: the ballot was not a valid vote.'),
  'bad-share': phrase('Your ballot was not counted: the ballot gave a teller a false share.'),
}

/** What a notice and a count say, which is the same for everyone. */
export function describeCount(
  notice: PollNotice,
  id: Uint8Array,
  count: {
    open?: OpenPoll
    ballots?: Statements
    judgement?: Pick<Judgement, 'leftOut' | 'falseComplaints'>
    result?: PollResult
    record?: string
  },
): PollView {
  const { date, question, rule, threshold } = notice
  const { open, ballots, judgement, result, record } = count
  const faults = new Map(judgement?.leftOut.map(({ index, reason }) => [index, reason]))
  const showOfHands = isShowOfHands(notice)
  return {
    id: bytesToHex(id),
    date,
    question,
    rule,
    showOfHands,
    roll: notice.roll.map(({ member, key, name, weight, proxyFor }, index) => {
      const ballot = judgement && !faults.has(index) ? ballots![index]! : undefined
      return {
        member,
        key: bytesToHex(key),
        name: proxyFor ?? name,
        heldBy: proxyFor && name,
        weight,
        hand: showOfHands ? readHand(ballot?.body[0]) : undefined,
        fingerprint: ballot && fingerprintOf(ballot),
        leftOut: faults.get(index),
      }
    }),
    trustees: notice.trustees.map(({ member, key, name }, i) => ({
      member,
      key: bytesToHex(key),
      name,
      present: true,
      me: false,
      fault: judgement?.falseComplaints.includes(i) ? 'false-complaint' : undefined,
    })),
    threshold,
    stage: 'result',
    code: open && codeOf(open.terms.stage),
    mine: undefined,
    tally: result?.tally,
    verdict: result?.verdict,
    crossChecked: record !== undefined,
    record,
    failure: undefined,
  }
}

export function stageOf({ roles, failure, isOpen }: PollParticipant): PollView['stage'] | undefined {
  if (!roles) return undefined
  if (failure) return 'failed'
  if (roles.auditor.result) return 'result'
  if (roles.transcript.announced('list') ?? roles.transcript.announced('set')) return 'opening'
  if (!isOpen) return 'collecting'
  return roles.transcript.open ? 'voting' : 'keys'
}

/** Undefined until the notice has been read. */
export function describePoll(
  poll: PollParticipant,
  directory: MemberDirectory,
  progress?: PollProgress,
): PollView | undefined {
  const { roles, failure, over, hands } = poll
  if (!roles) return undefined
  const { transcript, auditor, identities } = roles
  const { notice, id, open, set } = transcript
  const { judgement, result, record } = auditor
  const view = describeCount(notice, id, { open, ballots: set?.ballots, judgement, result, record })
  const handedIn = judgement && transcript.handedIn
  const options = optionsOf(notice.question)?.length ?? 0
  for (const [index, entry] of view.roll.entries()) {
    if (entry.leftOut === 'missing' && handedIn?.[index]) entry.leftOut = 'late'
    if (view.showOfHands && !judgement && !over && (hands?.[index] ?? 0) <= options)
      entry.hand = readHand(hands?.[index])
  }
  for (const [i, trustee] of view.trustees.entries()) {
    trustee.present = over || directory.has(trustee.member)
    trustee.me = i === roles.trustee
    if (auditor.falseSums.has(i)) trustee.fault = 'false-sum'
  }
  return {
    ...view,
    stage: stageOf(poll)!,
    namesake: identities.hasNamesake,
    mine: describeOwn(poll, roles, view.roll),
    progress,
    failure: failure && { reason: failure, message: explainFailure(failure, roles) },
  }
}

function describeOwn(
  poll: PollParticipant,
  { voter, auditor, transcript, identities }: PollRoles,
  roll: RollView[],
): PollView['mine'] {
  if (!voter) return undefined
  const { votes } = voter
  // After the close a screen shows no vote, so nobody can be made to show theirs.
  const ballots = voter.ballots.map((index, i) => ({ index, vote: poll.isOpen ? votes[i] : undefined }))
  const fault = voter.ballots.map((index) => roll[index]!.leftOut).find(Boolean)
  const isWithheld =
    !poll.state.castOn && !transcript.hasIndependentVouches && identities.objector === undefined
  const problem = isWithheld
    ? phrase('Your ballot stays on this device: the tellers’ keys did not come from as many people.')
    : fault && NOT_COUNTED[fault]
  const counted = auditor.result !== undefined && !fault
  return {
    ballots,
    weight: roll[ballots[0]!.index]!.weight,
    vote: ballots[0]!.vote,
    counted,
    problem: counted ? undefined : problem,
  }
}

function explainFailure(reason: FailureReason, { transcript, identities, auditor }: PollRoles): string {
  const { roll, trustees, question } = transcript.notice
  if (reason === 'objection') {
    const { name } = [...trustees, ...roll].find(({ member }) => member === identities.objector)!
    return name + AFTER_OBJECTOR
  }
  if (question.kind === 'vector' && (reason === 'too-few-ballots' || reason === 'too-few-votes'))
    return EVERY_PARTY
  const mayBeOpened = transcript.announced('set') && !auditor.failure && !isShowOfHands(transcript.notice)
  return mayBeOpened ? `${FAILURES[reason]} ${COUNT_HAD_BEGUN}` : FAILURES[reason]
}

/** It takes the English apart again, since that is all that a stored result has. */
export function translateFailure({ message }: NonNullable<PollView['failure']>): string {
  if (message.endsWith(AFTER_OBJECTOR))
    return t(FAILURES.objection, { name: message.slice(0, -AFTER_OBJECTOR.length) })
  const why = message.replace(` ${COUNT_HAD_BEGUN}`, '')
  return why === message ? t(why) : `${t(why)} ${t(COUNT_HAD_BEGUN)}`
}
