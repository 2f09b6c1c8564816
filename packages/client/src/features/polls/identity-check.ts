import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import { membershipTranscript, type Objection, type PollNotice, verify } from '@sotto/protocol'
import type { FeatureContext } from '../feature-context.ts'
import type { BoardClient } from './board-client.ts'
import { isShowOfHands, trusteesNeeded } from './notice.ts'
import type { PollTranscript } from './poll-transcript.ts'
import type { Unsigned } from './statements.ts'

/** How long a voter listens for an objection, by their own clock, before a ballot may leave. */
const OBJECTION_MS = 1000

type Context = Pick<FeatureContext, 'meeting' | 'identity' | 'member' | 'name' | 'now'>

/**
 * Checks that a notice gives people their own keys. A leader who listed its own keys under the trustees' names
 * could read every vote. Each member can tell only their own key, so whoever is misnamed objects on the board.
 */
export class IdentityCheck {
  /** The member whose objection has been proved. */
  objector: number | undefined
  readonly #context: Context
  readonly #transcript: PollTranscript
  /** The sessions in which this member has followed the poll, each with its leader's key. */
  readonly #sessions = new Map<string, Uint8Array>()
  /** A new session, or a new copy of the board, needs its objections anew. */
  #listening = { to: '', since: 0, heardOut: false }
  /** The trustees who have been seen on the roster, under the notice's number and name. */
  readonly #seen = new Set<number>()
  #unproved: Objection[] = []

  constructor(context: Context, transcript: PollTranscript) {
    this.#context = context
    this.#transcript = transcript
  }

  /** Whether a ballot may leave this device. */
  get passed(): boolean {
    const { notice, hasIndependentVouches } = this.#transcript
    const areSeen = isShowOfHands(notice) || this.#seen.size >= trusteesNeeded(notice)
    return this.#listening.heardOut && areSeen && hasIndependentVouches && this.objector === undefined
  }

  /** A trustee has this person's name, and is someone else. That may be chance, so it stops nothing. */
  get hasNamesake(): boolean {
    const { name, identity, member } = this.#context
    const shown = member.directory.knownNameOf(member.member ?? 0)
    return this.#transcript.notice.trustees.some(
      (one) => (one.name === name || one.name === shown) && !equalBytes(one.key, identity.publicKey),
    )
  }

  /** Present if the notice gives this member's number to another key. */
  get ownObjection(): Unsigned<Objection> | undefined {
    const { identity, member } = this.#context
    const membership = member.admission?.welcome.membership
    if (!membership || !misnames(this.#transcript.notice, membership.member, identity.publicKey))
      return undefined
    const { nameHash } = member
    return {
      type: 'objection',
      on: this.#transcript.id,
      membership,
      nameHash,
      key: identity.publicKey,
      attachments: [],
    }
  }

  /** The caller has checked its signature. */
  addObjection(objection: Objection): void {
    if (misnames(this.#transcript.notice, objection.membership.member, objection.key))
      this.#unproved.push(objection)
  }

  update({ caughtUp, log }: Pick<BoardClient, 'caughtUp' | 'log'>): void {
    const { member, meeting, now } = this.#context
    const { admission, directory } = member
    for (const [i, { member: number, name }] of this.#transcript.notice.trustees.entries())
      if (directory.knownNameOf(number) === name && directory.has(number)) this.#seen.add(i)
    if (!admission) return
    const id = bytesToHex(admission.welcome.session)
    const to = `${id} ${log?.join()}`
    this.#sessions.set(id, admission.leaderKey)
    if (to !== this.#listening.to) this.#listening = { to, since: now(), heardOut: false }
    this.#listening.heardOut ||= caughtUp && now() - this.#listening.since >= OBJECTION_MS

    // A membership from another session proves nothing: its number may since have gone to someone else.
    this.#unproved = this.#unproved.filter(({ membership, key, nameHash }) => {
      const leaderKey = this.#sessions.get(bytesToHex(membership.session))
      const signed = membershipTranscript(meeting, membership, key, nameHash)
      if (leaderKey && verify(membership.signature, signed, leaderKey)) this.objector ??= membership.member
      return !leaderKey
    })
  }
}

const misnames = ({ roll, trustees }: PollNotice, member: number, key: Uint8Array): boolean =>
  [...trustees, ...roll].some((person) => person.member === member && !equalBytes(person.key, key))
