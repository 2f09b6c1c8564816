import type { Statement } from '@sotto/protocol'
import { Audit, citedBoxes, type Judgement, type PollResult } from './audit.ts'
import { approvalsNeeded, isShowOfHands, votersNeeded } from './notice.ts'
import { writeRecord } from './record/format.ts'
import type { RoleContext } from './role.ts'
import type { SumKind } from './scheme.ts'
import { type Steps, until } from './step-runner.ts'

/** Every member checks the whole count for themselves, and shows no result until it has passed. */
export class Auditor {
  judgement: Judgement | undefined
  /** How many people voted. */
  turnout: number | undefined
  result: PollResult | undefined
  /** An average has none, since nothing in it can be proved. */
  record: string | undefined
  failure: 'too-few-votes' | 'totals-disagree' | undefined
  /** The trustees who have signed a sum that does not fit the ballots. */
  readonly falseSums = new Set<number>()
  readonly #context: RoleContext
  readonly #checked = new Set<Statement>()
  #audit: Audit | undefined

  constructor(context: RoleContext) {
    this.#context = context
  }

  get audit(): Audit | undefined {
    const { jobs, transcript } = this.#context
    return (this.#audit ??= transcript.open && new Audit(jobs, transcript.open))
  }

  /** Present once there are enough. */
  get approvals(): Statement[] | undefined {
    const { set, notice } = this.#context.transcript
    const approvals = set ? this.#context.transcript.statements('approval', set.stage) : []
    const needed = approvalsNeeded(notice)
    return approvals.length >= needed ? approvals.slice(0, needed) : undefined
  }

  async *steps(): Steps {
    const { transcript } = this.#context
    const { notice } = transcript
    // The proofs take longest, so they are checked while the trustees are checking them too.
    const { ballots } = yield* until(() => transcript.set ?? transcript.list)
    const audit = this.audit!
    await audit.validOf(ballots)
    const set = yield* until(() => transcript.set)
    const boxes = yield* until(() => this.#context.attachments(citedBoxes(set)))
    const judgement = (this.judgement = await audit.judge(set, boxes))
    const approvals = yield* until(() => this.approvals)

    const isSecret = !isShowOfHands(notice)
    const turnout = yield* this.#goodSums('turnout', notice.threshold)
    if (isSecret) this.turnout = await audit.openTurnout(judgement, turnout)
    if (isSecret && (this.turnout ?? 0) < votersNeeded(notice)) {
      this.failure = this.turnout === undefined ? 'totals-disagree' : 'too-few-votes'
      return
    }
    const totals = yield* this.#goodSums('totals', notice.threshold)
    const result = await audit.openTotals(judgement, totals)
    if (!result) return void (this.failure = 'totals-disagree')
    if (notice.question.kind !== 'vector')
      this.record = writeRecord({ ...transcript.open!, set, boxes, approvals, turnout, totals, result })
    this.result = result

    // The result needs no more sums, but whoever posts a false one is still named.
    for (;;) await this.#check(yield* until(() => this.#nextSum('turnout') ?? this.#nextSum('totals')))
  }

  async *#goodSums(kind: SumKind, count: number): Steps<Statement[]> {
    const good: Statement[] = []
    while (good.length < count) {
      const sum = yield* until(() => this.#nextSum(kind))
      if (await this.#check(sum)) good.push(sum)
    }
    return good
  }

  #nextSum(kind: SumKind): Statement | undefined {
    const { transcript } = this.#context
    return transcript.statements(kind, transcript.set!.stage).find((sum) => !this.#checked.has(sum))
  }

  async #check(sum: Statement): Promise<boolean> {
    this.#checked.add(sum)
    const isGood = await this.audit!.checkSum(this.judgement!, sum)
    if (!isGood) this.falseSums.add(sum.index)
    return isGood
  }
}
