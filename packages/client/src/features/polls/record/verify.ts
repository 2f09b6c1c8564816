import { equalBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { phrase, type PollNotice, type Statement, t, UserError } from '@sotto/protocol'
import { type CryptoWorker, remoteJobs } from '../../crypto-worker.ts'
import { Audit, citedBoxes, type Judgement, openPollOf } from '../audit.ts'
import { approvalsNeeded, isCountable, isShowOfHands, trusteesNeeded, votersNeeded } from '../notice.ts'
import { noticeProblem } from '../notice-problems.ts'
import { PollJobs } from '../poll-jobs.ts'
import { isWellFormed } from '../poll-transcript.ts'
import { describeCount, type PollView } from '../poll-view.ts'
import {
  authorOf,
  canonicalJson,
  codeOf,
  isSignedBy,
  nextStage,
  pollIdOf,
  type Statements,
} from '../statements.ts'
import { readRecord } from './format.ts'

/** These are the `{statement}` of the messages below. */
const NAMES: Record<Statement['type'], string> = {
  vouch: phrase('The vouch of {name}'),
  ballot: phrase('The ballot of {name}'),
  report: phrase('The report of {name}'),
  approval: phrase('The approval of {name}'),
  turnout: phrase('The sum of the turnout from {name}'),
  totals: phrase('The sum of the totals from {name}'),
}
const NOT_FOR_THE_SET = phrase('{statement} is not for these ballots and reports.')
const WRONG_BASIS: Record<Statement['type'], string> = {
  vouch: phrase('{statement} is not for this question, rule, roll and list of trustees.'),
  ballot: phrase(
    '{statement} is not for this question, rule, roll and list of trustees, with these vouches.',
  ),
  report: phrase('{statement} is not for these ballots.'),
  approval: NOT_FOR_THE_SET,
  turnout: NOT_FOR_THE_SET,
  totals: NOT_FOR_THE_SET,
}
const WRONG_PLACES = {
  vouch: phrase('There are {found} places for a vouch, and there must be {count}.'),
  ballot: phrase('There are {found} places for a ballot, and there must be {count}.'),
  report: phrase('There are {found} places for a report, and there must be {count}.'),
}
const TOO_FEW = {
  vouch: phrase('Fewer than {needed} trustees have a vouch.'),
  report: phrase('Fewer than {needed} trustees have a report.'),
}

function check(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new UserError('invalid', problem)
}

function nameOf({ roll, trustees }: PollNotice, type: Statement['type'], index: number): string {
  const name = type === 'ballot' ? (roll[index]?.proxyFor ?? roll[index]?.name) : trustees[index]?.name
  return t(NAMES[type], { name: name ?? t('the chair') })
}

function checkStatement(
  notice: PollNotice,
  statement: Statement,
  type: Statement['type'],
  on: Uint8Array,
  index: number,
): void {
  const named = { statement: nameOf(notice, type, index) }
  check(statement.type === type && statement.index === index, t('{statement} is in the wrong place.', named))
  check(equalBytes(statement.on, on), t(WRONG_BASIS[type], named))
  check(
    isSignedBy(statement, authorOf(notice, statement)),
    t('{statement} does not have their signature.', named),
  )
  check(isWellFormed(notice, statement), t('{statement} is malformed.', named))
}

/** For a list with a place for each possible author. */
function checkPlaces(
  notice: PollNotice,
  statements: Statements,
  type: keyof typeof WRONG_PLACES,
  on: Uint8Array,
): void {
  const { length } = type === 'ballot' ? notice.roll : notice.trustees
  check(statements.length === length, t(WRONG_PLACES[type], { found: statements.length, count: length }))
  for (const [index, statement] of statements.entries())
    if (statement) checkStatement(notice, statement, type, on, index)
  if (type === 'ballot') return
  const needed = trusteesNeeded(notice)
  check(statements.filter(Boolean).length >= needed, t(TOO_FEW[type], { needed }))
}

/** A record has just as many as are needed, so that none can be taken out unnoticed. */
function checkExactly(
  notice: PollNotice,
  statements: Statement[],
  type: Statement['type'],
  on: Uint8Array,
  count: number,
): void {
  check(
    statements.length === count,
    t('There must be {count} statements of the type {type}, and there are {found}.', {
      count,
      type,
      found: statements.length,
    }),
  )
  for (const [i, statement] of statements.entries()) {
    checkStatement(notice, statement, type, on, statement.index)
    check(
      statement.index > (statements[i - 1]?.index ?? -1),
      t('{statement} is repeated or out of order.', { statement: nameOf(notice, type, statement.index) }),
    )
  }
}

async function checkSums(
  audit: Audit,
  notice: PollNotice,
  judgement: Judgement,
  sums: Statement[],
): Promise<void> {
  for (const sum of sums)
    check(
      await audit.checkSum(judgement, sum),
      t('{statement} does not fit the ballots.', { statement: nameOf(notice, sum.type, sum.index) }),
    )
}

/**
 * Checks every proof, signature and sum of a poll's record, with no network. Resolves with what it says, or
 * rejects with a UserError that names what failed. With a `worker`, the proofs are checked there.
 */
export async function verifyRecord(text: string, worker?: CryptoWorker): Promise<PollView> {
  const record = readRecord(text)
  const { notice, vouches, ballots, reports, boxes, approvals, turnout, totals } = record
  const problem = notice.question.kind === 'vector' ? t('An average has no record.') : noticeProblem(notice)
  if (problem) throw new UserError('invalid', t('Its notice is not that of any poll. {problem}', { problem }))

  const id = pollIdOf(notice)
  checkPlaces(notice, vouches, 'vouch', id)
  const open = openPollOf(notice, id, vouches)
  checkPlaces(notice, ballots, 'ballot', open.terms.stage)
  check(record.code === codeOf(open.terms.stage), t('The code is not that of this poll.'))
  const listStage = nextStage('ballots', open.terms.stage, ballots)
  checkPlaces(notice, reports, 'report', listStage)
  check(
    reports.every((report, i) => !report || vouches[i]),
    t('There is a report from a trustee who has no vouch.'),
  )
  check(isCountable(notice, ballots), t('There are too few ballots, or only some of one voter’s.'))
  const set = { stage: nextStage('reports', listStage, reports), ballots, reports }
  checkExactly(notice, approvals, 'approval', set.stage, approvalsNeeded(notice))
  checkExactly(notice, turnout, 'turnout', set.stage, notice.threshold)
  checkExactly(notice, totals, 'totals', set.stage, notice.threshold)
  const areCited = canonicalJson(boxes.map((box) => sha256(box))) === canonicalJson(citedBoxes(set))
  check(areCited, t('The boxes are not those that the complaints cite.'))

  const audit = new Audit(worker ? remoteJobs<PollJobs>('polls', () => worker) : new PollJobs(), open)
  const judgement = await audit.judge(set, boxes)
  await checkSums(audit, notice, judgement, [...turnout, ...totals])
  const isEnough =
    isShowOfHands(notice) || (await audit.openTurnout(judgement, turnout))! >= votersNeeded(notice)
  check(isEnough, t('The votes were opened although fewer than three people had voted.'))
  const result = (await audit.openTotals(judgement, totals))!
  const proved: Record<string, unknown> = { ...result }
  for (const part of new Set([...Object.keys(proved), ...Object.keys(record.result)]))
    check(
      Object.hasOwn(proved, part) && canonicalJson(proved[part]) === canonicalJson(record.result[part]),
      t('The result’s {field} is not what the ballots give.', { field: JSON.stringify(part.slice(0, 40)) }),
    )
  return describeCount(notice, id, { open, ballots, judgement, result, record: text })
}
