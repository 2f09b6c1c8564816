import { hexToBytes } from '@noble/curves/utils.js'
import { type Charter, type ClientMessage, MAIN_ROOM } from '@sotto/protocol'
import type { MemberRecord } from '../leader-state.ts'
import type { Decisions } from './decisions.ts'
import type { LeaderParts } from './leader-parts.ts'
import type { OrderLog, PendingOrder } from './order-log.ts'
import type { SeatedMember } from './roster.ts'
import type { SnapshotPublisher } from './snapshot-publisher.ts'

export interface OrderExecutorOptions {
  orders: OrderLog
  now: () => number
  date: () => number
  send: (message: ClientMessage) => void
}

/** Logs the host's orders, carries out those that take several steps, and repeats those that may be lost. */
export class OrderExecutor {
  readonly #leader: LeaderParts
  readonly #snapshots: SnapshotPublisher
  readonly #options: OrderExecutorOptions
  #audienceUsed = false
  #endOrderedAt: number | undefined

  constructor(leader: LeaderParts, snapshots: SnapshotPublisher, options: OrderExecutorOptions) {
    this.#leader = leader
    this.#snapshots = snapshots
    this.#options = options
  }

  /** The orders that no snapshot can confirm, and that the server has yet to carry out. */
  get awaitingServer(): PendingOrder[] {
    const denials = [...this.#leader.admissions.denials.values()].filter(({ seat }) => seat !== undefined)
    const ending =
      this.#endOrderedAt === undefined ? [] : [{ verb: 'End the meeting', at: this.#endOrderedAt }]
    return [...denials.map(({ name, at }) => ({ verb: 'Deny', name, at })), ...ending]
  }

  stopRetrying(): void {
    this.#leader.admissions.denials.clear()
    this.#endOrderedAt = undefined
  }

  /** Makes a change to the leader's state, and logs it until a snapshot confirms it. */
  apply<T>(change: () => T): T {
    const { orders, now } = this.#options
    const { succession } = this.#leader
    const before = this.#decisions
    succession.countChange()
    const result = change()
    const nameOf = (record: MemberRecord): string => this.#leader.nameOf(record) ?? 'someone who is away'
    const { movedAnyone } = orders.record(before, this.#decisions, succession.clock, now(), nameOf)
    this.#snapshots.movedAnyone ||= movedAnyone
    return result
  }

  /** Marks the logged orders that the present state lacks as failed. */
  audit(): void {
    this.#options.orders.audit(this.#decisions)
  }

  /**
   * Removes a member and changes the key. The snapshot is sent first, so that no removal takes effect that a
   * co-host could not have learned of.
   */
  remove(record: MemberRecord): void {
    const { trust, roster, admissions, succession, statements, keyRotation } = this.#leader
    if (trust.coHosts.includes(record.signingKey)) this.publishCharter(trust.revoke(record.signingKey))
    const seated = roster.findSeated(record)
    record.removed = admissions.rules.waitingRoom = true
    succession.countChange()
    this.#snapshots.removals.add(record)
    if (seated) roster.vacate(seated.seat)
    this.#snapshots.publish({ requested: false })
    if (seated) this.#options.send(statements.dismissal(seated, 'removed'))
    keyRotation.rotate()
  }

  /** Someone in the audience is muted, is in the main room, and has no masks. */
  setAudience({ record, seat, welcomed }: SeatedMember, on: boolean): void {
    if ((record.audience ?? false) === on) return
    this.#audienceUsed = true
    record.audience = on || undefined
    record.muted = on
    record.room = record.roomNow = MAIN_ROOM
    this.#leader.keyRotation.dropMasks(seat)
    if (welcomed) this.#options.send({ type: 'audience-set', seat, on })
  }

  resendAudience(): void {
    if (!this.#audienceUsed) return
    for (const { seat, record } of this.#leader.roster.present)
      this.#options.send({ type: 'audience-set', seat, on: record.audience ?? false })
  }

  publishCharter(charter: Charter): void {
    this.#options.send({ type: 'charter', charter })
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
    const { statements, succession } = this.#leader
    const { now, date, send } = this.#options
    this.#endOrderedAt ??= now()
    send({ type: 'end', notice: statements.endNotice(succession.era, Math.floor(date())) })
  }

  resendEnd(): void {
    if (this.#endOrderedAt !== undefined) this.end()
  }

  get #decisions(): Decisions {
    return { state: this.#leader.state, coHosts: this.#leader.trust.coHosts }
  }
}
