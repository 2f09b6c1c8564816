import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import {
  isLater,
  MAIN_ROOM,
  type Membership,
  type RosterEntry,
  type SignedSnapshot,
  type Snapshot,
  t,
  unpackRoster,
} from '@sotto/protocol'
import type { Leader } from '../leader/leader.ts'
import type { DecisionKey } from '../leader/order-log.ts'

/** Whether this leader has an order of its own on that matter, which an adopted snapshot must not undo. */
export type HasOwnOrder = (key: DecisionKey) => boolean

/**
 * The mutes and rooms in an earlier leader's snapshot. Its entries have member numbers and no keys, and two
 * leaders may have given one number to different people. So each entry waits for a membership that claims it.
 */
export class AdoptedRoster {
  readonly session: Uint8Array
  readonly #leaderKey: Uint8Array
  readonly #leader: Leader
  readonly #hasOwnOrder: HasOwnOrder
  readonly #unclaimed: Map<number, RosterEntry>
  /** The arrangement of rooms to which the entries apply. Undefined if this leader has made its own. */
  readonly #arrangement: number | undefined

  /** Applies the rooms and the mutes at once. */
  constructor(leader: Leader, snapshot: Snapshot & SignedSnapshot, hasOwnOrder: HasOwnOrder) {
    this.session = snapshot.session
    this.#leaderKey = snapshot.leaderKey
    this.#leader = leader
    this.#hasOwnOrder = hasOwnOrder
    this.#unclaimed = new Map(unpackRoster(snapshot.roster).map((entry) => [entry.member, entry]))
    if (!hasOwnOrder('rooms')) {
      this.#adoptRooms(snapshot)
      this.#arrangement = leader.breakouts.arrangement
    }
    const ownKey = bytesToHex(leader.options.ownKey)
    // Mutes also go by number alone. Otherwise a member could shed one by withholding their membership.
    for (const record of leader.roster.records)
      if (!hasOwnOrder(`muted ${record.signingKey}`) && record.signingKey !== ownKey)
        record.muted ||= this.#unclaimed.get(record.member)?.hostMuted ?? false
  }

  /** Gives someone the admission, mute and room that they had. The caller has verified `membership`. */
  claim(signingKey: Uint8Array, nameHash: string, { session, leaderKey, member }: Membership): void {
    const { roster, breakouts, succession } = this.#leader
    const entry = this.#unclaimed.get(member)
    // The signer must match too, or a co-host could sign itself a membership for anyone's entry.
    if (!entry || !equalBytes(session, this.session) || !equalBytes(leaderKey, this.#leaderKey)) return
    const record = roster.findRecord(signingKey) ?? roster.addRecord(signingKey, true, member)
    const key = record.signingKey
    this.#unclaimed.delete(member)
    succession.countChange()
    record.nameHash = nameHash
    if (!this.#hasOwnOrder(`audience ${key}`)) {
      const [seated, audience] = [roster.findSeated(record), entry.audience ?? false]
      if (seated) this.#leader.orders.setAudience(seated, audience && !seated.leads && !seated.host)
      else record.audience = audience || undefined
    }
    const isOwn = equalBytes(signingKey, this.#leader.options.ownKey)
    if (!this.#hasOwnOrder(`muted ${key}`))
      record.muted = !isOwn && (entry.hostMuted || (record.audience ?? false))
    if (this.#arrangement !== breakouts.arrangement || record.audience || this.#hasOwnOrder(`room ${key}`))
      return
    const existing = (room: number): number => (room <= breakouts.names.length ? room : MAIN_ROOM)
    if (breakouts.open) record.room = existing(entry.nextRoom)
    record.roomNow = existing(entry.room)
  }

  #adoptRooms({ rooms, notes, secondsLeft, roomsOpen, rearranged, base }: Snapshot): void {
    const { breakouts, roster, succession, options } = this.#leader
    if (rooms > 0) {
      const named = new Map(notes.flatMap((note) => (note.type === 'room' ? [[note.room, note.name]] : [])))
      const length = Math.max(rooms, breakouts.names.length)
      breakouts.setNames(
        Array.from(
          { length },
          (_, i) => named.get(i + 1) ?? breakouts.names[i] ?? t('Room {number}', { number: i + 1 }),
        ),
      )
    }
    if (!roomsOpen || rooms === 0) return breakouts.close()
    // If anyone may have been moved, everyone is in the main room until they claim their entry. Otherwise a
    // member could return to a room that they were moved out of, by withholding their membership.
    const unchanged = !rearranged && !isLater(base, succession.start) && !isLater(succession.start, base)
    for (const record of unchanged ? [] : roster.records)
      if (!this.#hasOwnOrder(`room ${record.signingKey}`)) record.room = record.roomNow = MAIN_ROOM
    breakouts.open = true
    breakouts.drafting = false
    if (!this.#hasOwnOrder('timer'))
      breakouts.closesAt = secondsLeft === undefined ? undefined : options.date() + 1000 * secondsLeft
  }
}
