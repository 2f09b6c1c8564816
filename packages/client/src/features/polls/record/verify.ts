import { equalBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { type PollNotice, type Statement, UserError } from '@sotto/protocol'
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

/** What a statement builds on, for the message that says that it does not. */
const BASIS: Record<Statement['type'], string> = {
  vouch: 'this question, rule, roll and list of trustees',
  ballot: 'this question, rule, roll and list of trustees, with these vouches',
  report: 'these ballots',
  approval: 'these ballots and reports',
  turnout: 'these ballots and reports',
  totals: 'these ballots and reports',
}

function check(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new UserError('invalid', problem)
}

function nameOf({ roll, trustees }: PollNotice, type: Statement['type'], index: number): string {
  const name = type === 'ballot' ? (roll[index]?.proxyFor ?? roll[index]?.name) : trustees[index]?.name
  const what = type === 'turnout' || type === 'totals' ? `sum of the ${type} from` : `${type} of`
  return `The ${what} ${name ?? 'the chair'}`
}

function checkStatement(
  notice: PollNotice,
  statement: Statement,
  type: Statement['type'],
  on: Uint8Array,
  index: number,
): void {
  const name = nameOf(notice, type, index)
  check(statement.type === type && statement.index === index, `${name} is in the wrong place.`)
  check(equalBytes(statement.on, on), `${name} is not for ${BASIS[type]}.`)
  check(isSignedBy(statement, authorOf(notice, statement)), `${name} does not have their signature.`)
  check(isWellFormed(notice, statement), `${name} is malformed.`)
}

/** For a list with a place for each possible author. */
function checkPlaces(
  notice: PollNotice,
  statements: Statements,
  type: Statement['type'],
  on: Uint8Array,
): void {
  const { length } = type === 'ballot' ? notice.roll : notice.trustees
  check(
    statements.length === length,
    `There are ${statements.length} places for a ${type}, and there must be ${length}.`,
  )
  for (const [index, statement] of statements.entries())
    if (statement) checkStatement(notice, statement, type, on, index)
  const needed = type === 'ballot' ? 0 : trusteesNeeded(notice)
  check(statements.filter(Boolean).length >= needed, `Fewer than ${needed} trustees have a ${type}.`)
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
    `There must be ${count} statements of the type ${type}, and there are ${statements.length}.`,
  )
  for (const [i, statement] of statements.entries()) {
    checkStatement(notice, statement, type, on, statement.index)
    check(
      statement.index > (statements[i - 1]?.index ?? -1),
      `${nameOf(notice, type, statement.index)} is repeated or out of order.`,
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
      `${nameOf(notice, sum.type, sum.index)} does not fit the ballots.`,
    )
}

/**
 * Checks every proof, signature and sum of a poll's record, with no network. Resolves with what it says, or
 * rejects with a UserError that names what failed. With a `worker`, the proofs are checked there.
 */
export async function verifyRecord(text: string, worker?: CryptoWorker): Promise<PollView> {
  const record = readRecord(text)
  const { notice, vouches, ballots, reports, boxes, approvals, turnout, totals } = record
  const problem = notice.question.kind === 'vector' ? 'An average has no record.' : noticeProblem(notice)
  check(!problem, `Its notice is not that of any poll. ${problem}`)

  const id = pollIdOf(notice)
  checkPlaces(notice, vouches, 'vouch', id)
  const open = openPollOf(notice, id, vouches)
  checkPlaces(notice, ballots, 'ballot', open.terms.stage)
  check(record.code === codeOf(open.terms.stage), 'The code is not that of this poll.')
  const listStage = nextStage('ballots', open.terms.stage, ballots)
  checkPlaces(notice, reports, 'report', listStage)
  check(
    reports.every((report, i) => !report || vouches[i]),
    'There is a report from a trustee who has no vouch.',
  )
  check(isCountable(notice, ballots), 'There are too few ballots, or only some of one voter’s.')
  const set = { stage: nextStage('reports', listStage, reports), ballots, reports }
  checkExactly(notice, approvals, 'approval', set.stage, approvalsNeeded(notice))
  checkExactly(notice, turnout, 'turnout', set.stage, notice.threshold)
  checkExactly(notice, totals, 'totals', set.stage, notice.threshold)
  const areCited = canonicalJson(boxes.map((box) => sha256(box))) === canonicalJson(citedBoxes(set))
  check(areCited, 'The boxes are not those that the complaints cite.')

  const audit = new Audit(worker ? remoteJobs<PollJobs>('polls', () => worker) : new PollJobs(), open)
  const judgement = await audit.judge(set, boxes)
  await checkSums(audit, notice, judgement, [...turnout, ...totals])
  const isEnough =
    isShowOfHands(notice) || (await audit.openTurnout(judgement, turnout))! >= votersNeeded(notice)
  check(isEnough, 'The votes were opened although fewer than three people had voted.')
  const result = (await audit.openTotals(judgement, totals))!
  const proved: Record<string, unknown> = { ...result }
  for (const part of new Set([...Object.keys(proved), ...Object.keys(record.result)]))
    check(
      Object.hasOwn(proved, part) && canonicalJson(proved[part]) === canonicalJson(record.result[part]),
      `The result’s ${JSON.stringify(part.slice(0, 40))} is not what the ballots give.`,
    )
  return describeCount(notice, id, { open, ballots, judgement, result, record: text })
}
