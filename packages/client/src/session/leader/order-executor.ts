import { hexToBytes } from '@noble/curves/utils.js'
import { type Charter, endTranscript, MAIN_ROOM, phrase, t } from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'
import type { LeaderParts } from './leader-parts.ts'
import type { Decisions, PendingOrder } from './order-log.ts'
import type { SeatedMember } from './roster.ts'
import type { SnapshotPublisher } from './snapshot-publisher.ts'
import { sendDismissal, signAsLeader } from './statements.ts'

const roomsIn = ({ state }: Decisions): string =>
  state.people.flatMap(({ member, room }) => (room === MAIN_ROOM ? [] : `${member}:${room}`)).join()

/** Logs the host's orders, carries out those that take several steps, and repeats those that may be lost. */
export class OrderExecutor {
  readonly #leader: LeaderParts
  readonly #snapshots: SnapshotPublisher
  #audienceUsed = false
  #endOrderedAt: number | undefined

  constructor(leader: LeaderParts, snapshots: SnapshotPublisher) {
    this.#leader = leader
    this.#snapshots = snapshots
  }

  /** The orders that no snapshot can confirm, and that the server has yet to carry out. */
  get awaitingServer(): PendingOrder[] {
    const { admissions } = this.#leader
    const denials = [...admissions.denials.values()].filter(({ seat }) => seat !== undefined)
    const ending =
      this.#endOrderedAt === undefined ? [] : [{ verb: phrase('End the meeting'), at: this.#endOrderedAt }]
    return [
      ...denials.map(({ name, at }) => ({ verb: phrase('Deny {names}'), name, at })),
      ...admissions.deferred.orders,
      ...ending,
    ]
  }

  stopRetrying(): void {
    this.#leader.admissions.denials.clear()
    this.#leader.admissions.deferred.clear()
    this.#endOrderedAt = undefined
  }

  /** Makes a change to the leader's state, and logs it until a snapshot confirms it. */
  apply<T>(change: () => T): T {
    const { options, succession } = this.#leader
    const before = this.#decisions
    succession.countChange()
    const result = change()
    const nameOf = (record: MemberRecord): string => this.#leader.nameOf(record) ?? t('someone who is away')
    const after = this.#decisions
    this.#snapshots.movedAnyone ||= roomsIn(before) !== roomsIn(after)
    options.orderLog.record(before, after, succession.clock, options.now(), nameOf)
    return result
  }

  /** Sends a snapshot before the key changes, so that no removal takes effect unknown to the co-hosts. */
  remove(record: MemberRecord): void {
    const { trust, roster, admissions, succession, keyRotation, options } = this.#leader
    if (trust.coHosts.includes(record.signingKey)) this.publishCharter(trust.revoke(record.signingKey))
    const seated = roster.findSeated(record)
    record.removed = admissions.rules.waitingRoom = true
    succession.countChange()
    this.#snapshots.removed.push(record)
    if (seated) roster.vacate(seated.seat)
    keyRotation.lockOut()
    this.#snapshots.publish({ requested: false })
    if (seated) sendDismissal(options, seated, 'removed')
  }

  setAudience({ record, seat, welcomed }: SeatedMember, on: boolean): void {
    if ((record.audience ?? false) === on) return
    this.#audienceUsed = true
    record.audience = on || undefined
    record.muted = on
    record.room = record.roomNow = MAIN_ROOM
    this.#leader.keyRotation.dropMasks(seat)
    if (welcomed) this.#leader.options.send({ type: 'audience-set', seat, on })
  }

  resendAudience(): void {
    if (!this.#audienceUsed) return
    for (const { seat, record } of this.#leader.roster.present)
      this.#leader.options.send({ type: 'audience-set', seat, on: record.audience ?? false })
  }

  publishCharter(charter: Charter): void {
    this.#leader.options.send({ type: 'charter', charter })
  }

  /** A co-host who has led could have deleted their own record, to hide their certificate from the host. */
  revokeUnlistedCoHosts(): void {
    const { trust, roster, succession } = this.#leader
    for (const key of trust.coHosts) {
      const record = roster.findRecord(hexToBytes(key))
      if (record && !record.removed) continue
      this.publishCharter(trust.revoke(key))
      // Another of the host's devices may have admitted and appointed them, so the host is warned.
      if (!record) succession.warnings.add('handover')
    }
  }

  end(): void {
    const { options, succession } = this.#leader
    const [era, date] = [succession.era, Math.floor(options.date())]
    const signed = signAsLeader(options, endTranscript(options.meeting, era, date))
    this.#endOrderedAt ??= options.now()
    options.send({ type: 'end', notice: { ...signed, era, date } })
  }

  resendEnd(): void {
    if (this.#endOrderedAt !== undefined) this.end()
  }

  get #decisions(): Decisions {
    return { state: this.#leader.state, coHosts: this.#leader.trust.coHosts }
  }
}
