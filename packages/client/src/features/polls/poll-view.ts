import { bytesToHex } from '@noble/curves/utils.js'
import { BALLOT_REFUSALS, type Question } from '@sotto/protocol'
import { digestOf, digitsOf } from '../../crypto/digest.ts'
import type { MemberDirectory } from '../../session/member/member-directory.ts'
import { isCrossChecked } from './decryption-shares.ts'
import type { PollFailure } from './poll-transcript.ts'
import type { PollParticipant } from './poll-participant.ts'
import type { Tally, Vote } from './tally.ts'

export interface PollView {
  /** In hex. It is the same for all who were shown the same question, roll and trustees. */
  id: string
  question: Question
  roll: { member: number; name: string; weight: number }[]
  trustees: { member: number; name: string; present: boolean }[]
  threshold: number
  /** A vote can already be chosen during `keys`. */
  stage: 'keys' | 'voting' | 'collecting' | 'opening' | 'result' | 'failed'
  /** Twenty digits, once there is a key. All who see a trustee's code have the same question, roll and key. */
  code: string | undefined
  /** Present if this person is on the roll. `counted` is known once there is a result. */
  mine: { weight: number; vote: Vote | undefined; counted: boolean; problem: string | undefined } | undefined
  tally: Tally | undefined
  /** Whether two trustees agree on each decryption share. If not, one could have shifted the result. */
  crossChecked: boolean
  failure: { reason: PollFailure['reason']; message: string } | undefined
}

const FAILURES: Record<PollFailure['reason'], string> = {
  cancelled: 'The host cancelled this poll.',
  'trustee-left': 'A trustee left before the key was made.',
  'too-few-trustees': 'Too few trustees are left to open the result.',
  'too-few-ballots': 'Too few ballots came in. More than half of the roll is needed, and at least three.',
  stalled: 'A trustee or the server stopped answering.',
  'no-memory': 'The server has no memory to spare for the ballots.',
  'leader-changed': 'The person who began this poll no longer leads the meeting.',
  'broken-pledge': 'A trustee showed something other than what it had pledged.',
  'bad-share': 'A trustee dealt a share that is not a key.',
  'unsigned-ballot': 'A ballot was put forward twice, or without its voter’s signature.',
  'wrong-ballot': 'The server gave a ballot other than the one that its voter had signed.',
  'wrong-total': 'The total is not the sum of the ballots.',
  'differing-sets': 'The trustees were not all shown the same ballots.',
  'second-opening': 'The trustees were asked to open a second total.',
  'partials-differ':
    'This poll is void: two trustees decrypted the same total differently, so one of them has cheated.',
  'totals-disagree':
    'This poll is void: the totals do not agree with the number of ballots, so a voter or a trustee has cheated.',
}

function stageOf({ transcript, failure, tally }: PollParticipant): PollView['stage'] {
  if (failure) return 'failed'
  if (tally) return 'result'
  if (transcript.announced('set')) return 'opening'
  if (transcript.closed) return 'collecting'
  return transcript.isAgreed('key') ? 'voting' : 'keys'
}

export function describePoll(participant: PollParticipant, directory: MemberDirectory): PollView {
  const { transcript, voter, vote, counted, tally, failure, refusal } = participant
  const { question, roll, trustees, threshold } = transcript.notice
  const { remaining } = transcript
  const keyed = transcript.isAgreed('key')
  const named = (failure?.trustees ?? []).map((trustee) => directory.nameOf(trustees[trustee]![0]))
  const detail = [
    named.length === 1 && `${named[0]}’s device refused to go on.`,
    named.length === 2 && `They are ${named.join(' and ')}.`,
    named.length === 0 && transcript.announced('set') && 'The host may have seen the total.',
  ].find(Boolean)
  const problem =
    refusal && !counted && (tally || failure)
      ? `Your ballot was refused: ${BALLOT_REFUSALS[refusal]}.`
      : undefined
  return {
    id: bytesToHex(transcript.id),
    question,
    roll: roll.map(([member, , weight]) => ({ member, name: directory.nameOf(member), weight })),
    trustees: trustees.map(([member], i) => ({
      member,
      name: directory.nameOf(member),
      present: remaining.includes(i),
    })),
    threshold,
    stage: stageOf(participant),
    code: keyed ? digitsOf(digestOf('poll code', transcript.id, transcript.digestFor('key'))) : undefined,
    mine: voter === undefined ? undefined : { weight: roll[voter]![2], vote, counted, problem },
    tally,
    crossChecked: tally !== undefined && isCrossChecked(transcript),
    failure: failure && {
      reason: failure.reason,
      message: [FAILURES[failure.reason], detail].join(' ').trim(),
    },
  }
}
