import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import type { Announcement, OfType, PollNotice, Statement } from '@sotto/protocol'
import { type BallotSet, COMPLAINT_BYTES, type OpenPoll, openPollOf } from './audit.ts'
import { ballotsByVoter, isCountable, isShowOfHands, trusteesNeeded } from './notice.ts'
import { BALLOT_BYTES } from './poll-channel.ts'
import { authorOf, isSignedBy, keyOfPost, nextStage, type Statements } from './statements.ts'

export interface BallotList {
  stage: Uint8Array
  ballots: Statements
}

/** Whether a statement has the form that its type asks for. Its proofs and sums are checked later. */
export function isWellFormed({ roll, trustees, question }: PollNotice, statement: Statement): boolean {
  const { type, body, attachments } = statement
  const isAverage = question.kind === 'vector'
  if (type === 'vouch') return attachments.length === roll.length && (isAverage || body.length === 0)
  if (type === 'ballot')
    return attachments.length === trustees.length && (isAverage || body.length <= BALLOT_BYTES)
  if (attachments.length > 0) return false
  if (type === 'report')
    return body.length % COMPLAINT_BYTES === 0 && body.length <= COMPLAINT_BYTES * roll.length
  return type !== 'approval' || body.length === 0
}

/** One member's verified copy of what a poll's board says. Of two versions of anything, the first counts. */
export class PollTranscript {
  readonly notice: PollNotice
  readonly id: Uint8Array
  readonly #announcements: Announcement[] = []
  readonly #byDigest = new Map<string, Statement>()
  /** The first statement of each author, in the board's order, by type and by what they build on. */
  readonly #firsts = new Map<string, Map<number, Statement>>()
  /** By the server's word, the seats that have sent each vouch. */
  readonly #seats = new Map<Statement, Set<number>>()
  #open: OpenPoll | undefined
  #list: { announcement: Announcement; list: BallotList } | undefined
  #set: BallotSet | undefined

  constructor(notice: PollNotice, id: Uint8Array) {
    this.notice = notice
    this.id = id
  }

  get announcements(): readonly Announcement[] {
    return this.#announcements
  }

  /** Present once the leader has chosen enough vouches, and they have all been read. */
  get open(): OpenPoll | undefined {
    const chosen = this.#open ? undefined : this.announced('open')?.vouches
    const vouches = chosen && this.#resolve(chosen, 'vouch', this.id)
    if (vouches && this.#isQuorum(vouches)) this.#open = openPollOf(this.notice, this.id, vouches)
    return this.#open
  }

  /** The ballots of each voter who has handed in all of theirs. */
  get handedIn(): Statements {
    const ballots = this.open && this.#firsts.get(keyOf('ballot', this.open.terms.stage))
    const whole = new Set(
      [...ballotsByVoter(this.notice).values()]
        .filter((own) => own.every((index) => ballots?.has(index)))
        .flat(),
    )
    return this.notice.roll.map((_, index) => (whole.has(index) ? ballots!.get(index)! : null))
  }

  /** The leader's latest list, once all of its ballots have been read. */
  get list(): BallotList | undefined {
    const announcement = this.#announcements.findLast((one) => one.type === 'list')
    const list =
      announcement && announcement !== this.#list?.announcement && this.#listOf(announcement.ballots)
    if (list) this.#list = { announcement, list }
    return this.#list?.list
  }

  get set(): BallotSet | undefined {
    const announcement = this.#set ? undefined : this.announced('set')
    const list = announcement && this.#listOf(announcement.ballots)
    const reports = list && this.#resolve(announcement.reports, 'report', list.stage)
    if (reports && this.#isQuorum(reports) && reports.every((report, i) => !report || this.open!.vouches[i]))
      this.#set = { stage: nextStage('reports', list.stage, reports), ballots: list.ballots, reports }
    return this.#set
  }

  /** Whether the trustees' vouches came from as many seats. A leader alone cannot forge that from one. */
  get hasIndependentVouches(): boolean {
    const vouches = this.open?.vouches.filter((vouch) => vouch !== null) ?? []
    return new Set(vouches.flatMap((vouch) => [...this.#seats.get(vouch)!])).size >= vouches.length
  }

  announced<Type extends Announcement['type']>(type: Type): OfType<Announcement, Type> | undefined {
    return this.#announcements.find((one): one is OfType<Announcement, Type> => one.type === type)
  }

  /** The first of each author, in the order in which they were posted. */
  statements(type: Statement['type'], on: Uint8Array): Statement[] {
    return [...(this.#firsts.get(keyOf(type, on))?.values() ?? [])]
  }

  /** Whether a list lacks a voter whose ballots are on the board. */
  omitsBallots({ ballots }: BallotList): boolean {
    return this.handedIn.some((ballot, index) => ballot && !ballots[index])
  }

  /** The caller has checked that a leader signed it. */
  addAnnouncement(announcement: Announcement): void {
    const key = keyOfPost(announcement)
    if (!this.#announcements.some((one) => keyOfPost(one) === key)) this.#announcements.push(announcement)
  }

  /** Returns false if it is forged or malformed. */
  addStatement(statement: Statement, seat: number): boolean {
    const known = this.#byDigest.get(keyOfPost(statement))
    if (known) {
      if (!equalBytes(known.signature, statement.signature)) return false
      this.#seats.get(known)?.add(seat)
      return true
    }
    if (!isWellFormed(this.notice, statement) || !isSignedBy(statement, authorOf(this.notice, statement)))
      return false
    const { type, on, index } = statement
    const firsts = this.#firsts.get(keyOf(type, on)) ?? new Map<number, Statement>()
    if (!firsts.has(index)) this.#firsts.set(keyOf(type, on), firsts.set(index, statement))
    if (type === 'vouch') this.#seats.set(statement, new Set([seat]))
    this.#byDigest.set(keyOfPost(statement), statement)
    return true
  }

  #isQuorum(statements: Statements): boolean {
    return statements.filter(Boolean).length >= (isShowOfHands(this.notice) ? 0 : trusteesNeeded(this.notice))
  }

  #listOf(digests: readonly (Uint8Array | null)[]): BallotList | undefined {
    const before = this.open?.terms.stage
    const ballots = before && this.#resolve(digests, 'ballot', before)
    return ballots && isCountable(this.notice, ballots)
      ? { stage: nextStage('ballots', before, ballots), ballots }
      : undefined
  }

  /** Undefined unless each hash is that of a known statement, of the right type and in its author's place. */
  #resolve(
    digests: readonly (Uint8Array | null)[],
    type: Statement['type'],
    on: Uint8Array,
  ): Statements | undefined {
    const { roll, trustees } = this.notice
    const statements = digests.map((digest) => digest && this.#byDigest.get(bytesToHex(digest)))
    const fits = statements.every(
      (one, index) => one === null || (one?.type === type && one.index === index && equalBytes(one.on, on)),
    )
    return fits && digests.length === (type === 'ballot' ? roll : trustees).length
      ? (statements as Statements)
      : undefined
  }
}

const keyOf = (type: Statement['type'], on: Uint8Array): string => `${type} ${bytesToHex(on)}`
