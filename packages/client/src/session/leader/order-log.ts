import { isLater, listOf, type LogicalClock, phrase, t } from '@sotto/protocol'
import type { LeaderState, MemberRecord } from '../leader-state.ts'

/** A snapshot normally confirms an order within a second. */
const OVERDUE_MS = 2000
const NAMES_SHOWN = 3
const PERSON_FIELDS = ['removed', 'muted', 'audience', 'room'] as const

type PersonalDecision = 'removed' | 'muted' | 'audience' | 'room' | 'coHost'

/** Names one thing that a leader can decide. A key about a person ends in their signing key. */
export type DecisionKey =
  | 'link'
  | 'locked'
  | 'waitingRoom'
  | 'muteOnEntry'
  | 'audienceOnEntry'
  | 'lines'
  | 'rooms'
  | 'privateRooms'
  | 'roomNames'
  | 'timer'
  | `${PersonalDecision} ${string}`

interface Decision {
  value: unknown
  /** The order in words, with `{names}` for its subjects. */
  verb: string
  subject?: MemberRecord
}

export interface Decisions {
  state: LeaderState
  coHosts: readonly string[]
}

export interface OrderView {
  text: string
  /** `pending`: overdue, and still being tried. `failed`: not known to be in force, and no longer tried. */
  state: 'pending' | 'failed'
}

/** An order that is not yet confirmed. `at` is when it was given. */
export interface PendingOrder {
  verb: string
  name?: string
  at: number
}

interface Entry extends PendingOrder {
  value: unknown
  clock: LogicalClock
}

/** Tracks a leader's orders until a snapshot confirms each, so that a server cannot drop one unnoticed. */
export class OrderLog {
  /** The clock of the last of this leader's own snapshots that came back from the server. */
  confirmed: LogicalClock = [0, 0]
  readonly #entries = new Map<DecisionKey, Entry>()
  #failed: PendingOrder[] = []

  get isEmpty(): boolean {
    return this.#entries.size === 0
  }

  record(
    previous: Decisions,
    current: Decisions,
    clock: LogicalClock,
    at: number,
    nameOf: (record: MemberRecord) => string,
  ): void {
    // In a meeting of thousands, describing everyone for each order would be slow.
    const earlier = new Map(previous.state.people.map((person) => [person.signingKey, person]))
    const touched = current.state.people.filter((person) => {
      const old = earlier.get(person.signingKey)
      const certified = [previous, current].some(({ coHosts }) => coHosts.includes(person.signingKey))
      return !old || certified || PERSON_FIELDS.some((field) => old[field] !== person[field])
    })
    const touchedBefore = touched.flatMap(({ signingKey }) => earlier.get(signingKey) ?? [])
    const before = indexDecisions(previous, touchedBefore)
    const after = indexDecisions(current, touched)
    for (const key of before.keys()) if (!after.has(key)) this.#entries.delete(key)
    for (const [key, { value, verb, subject }] of after) {
      const changed = before.has(key) ? before.get(key)!.value !== value : key.startsWith('removed')
      if (changed) this.#entries.set(key, { value, verb, name: subject && nameOf(subject), clock, at })
    }
  }

  decidedAfter(key: DecisionKey, clock: LogicalClock): boolean {
    const entry = this.#entries.get(key)
    return entry !== undefined && isLater(entry.clock, clock)
  }

  /** Compares the orders with what another leader has left. Any that is missing has failed or been undone. */
  audit(decisions: Decisions): void {
    const byKey = indexDecisions(decisions)
    for (const [key, entry] of this.#entries) {
      if (byKey.get(key)?.value === entry.value) continue
      this.#entries.delete(key)
      // An order about someone who has since been removed no longer matters.
      if (byKey.has(key) || key.startsWith('removed')) this.#failed.push(entry)
    }
  }

  fail(orders: readonly PendingOrder[]): void {
    this.#failed.push(...orders)
  }

  /** Marks all unconfirmed orders as failed, when nothing more can be learned about them. */
  abandon(): void {
    this.fail(this.#unconfirmed)
    this.clear()
  }

  clear(): void {
    this.#entries.clear()
  }

  dismissFailures(): void {
    this.#failed = []
  }

  view(now: number, orders: readonly PendingOrder[]): OrderView[] {
    const pending = overdue([...this.#unconfirmed, ...orders], now)
    return [...describeOrders(this.#failed, 'failed'), ...describeOrders(pending, 'pending')]
  }

  get #unconfirmed(): Entry[] {
    return [...this.#entries.values()].filter(({ clock }) => isLater(clock, this.confirmed))
  }
}

export const overdue = (orders: readonly PendingOrder[], now: number): PendingOrder[] =>
  orders.filter(({ at }) => now - at > OVERDUE_MS)

/** One entry for each kind of order, since one click can give the same order for thousands of people. */
export function describeOrders(orders: readonly PendingOrder[], state: OrderView['state']): OrderView[] {
  return [...Map.groupBy(orders, ({ verb }) => verb)].map(([verb, group]) => {
    const names = group.flatMap(({ name }) => name ?? [])
    const more =
      names.length > NAMES_SHOWN + 1 ? [t('{count} others', { count: names.splice(NAMES_SHOWN).length })] : []
    return { state, text: t(verb, { names: listOf([...names, ...more]) }).trim() }
  })
}

/** Lists the decisions about the meeting and about these people, each with the words for its order. */
function indexDecisions({ state, coHosts }: Decisions, people = state.people): Map<DecisionKey, Decision> {
  const { links, locked, breakouts } = state
  const choice = (on: boolean | undefined, ifOn: string, ifOff: string): Decision => ({
    value: on ?? false,
    verb: on ? ifOn : ifOff,
  })
  const byKey = new Map<DecisionKey, Decision>([
    ['link', { value: links.secrets[0], verb: phrase('Replace the link') }],
    ['locked', choice(locked, phrase('Lock the meeting'), phrase('Unlock the meeting'))],
    [
      'waitingRoom',
      choice(state.waitingRoom, phrase('Turn the waiting room on'), phrase('Turn the waiting room off')),
    ],
    [
      'muteOnEntry',
      choice(state.muteOnEntry, phrase('Turn mute on entry on'), phrase('Turn mute on entry off')),
    ],
    [
      'audienceOnEntry',
      choice(
        state.audienceOnEntry,
        phrase('Turn audience on entry on'),
        phrase('Turn audience on entry off'),
      ),
    ],
    ['lines', choice(state.lines, phrase('Turn private lines on'), phrase('Turn private lines off'))],
    [
      'privateRooms',
      choice(state.privateRooms, phrase('Hide the other rooms from guests'), phrase('Show guests all rooms')),
    ],
    ['rooms', choice(breakouts.open, phrase('Open the rooms'), phrase('Close the rooms'))],
    ['roomNames', { value: breakouts.names.join('\n'), verb: phrase('Change the list of rooms') }],
    ['timer', choice(breakouts.closesAt !== undefined, phrase('Set the timer'), phrase('Cancel the timer'))],
  ])
  for (const subject of people) {
    const { signingKey: key, removed, muted, audience, room } = subject
    const add = (name: PersonalDecision, decision: Decision): unknown =>
      byKey.set(`${name} ${key}`, { ...decision, subject })
    add('removed', choice(removed, phrase('Remove {names}'), phrase('Admit {names}')))
    if (removed) continue
    add('muted', choice(muted, phrase('Mute {names}'), phrase('Lift the mute of {names}')))
    add(
      'audience',
      choice(audience, phrase('Seat in the audience: {names}'), phrase('Invite to speak: {names}')),
    )
    add('room', { value: room, verb: phrase('Move {names}') })
    add(
      'coHost',
      choice(coHosts.includes(key), phrase('Make a co-host: {names}'), phrase('Revoke the co-host {names}')),
    )
  }
  return byKey
}
