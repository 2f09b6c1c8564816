import { type LogicalClock, isLater } from '@sotto/protocol'
import type { MemberRecord, LeaderState } from '../leader-state.ts'

/** An order is normally in a snapshot within a second. */
const OVERDUE_MS = 2000
const NAMES_SHOWN = 3
const PERSONAL = ['removed', 'muted', 'audience', 'room'] as const

/** One thing that a leader can decide. Those about a person end in their signing key. */
export type DecisionKey =
  | 'link'
  | 'locked'
  | 'waitingRoom'
  | 'muteOnEntry'
  | 'audienceOnEntry'
  | 'lines'
  | 'rooms'
  | 'roomNames'
  | 'timer'
  | `${'removed' | 'muted' | 'audience' | 'room' | 'coHost'} ${string}`

interface Decision {
  value: unknown
  /** The order in words, up to the name of its subject. */
  verb: string
  subject?: MemberRecord
}

/** All that a leader decides. */
export interface Decisions {
  state: LeaderState
  coHosts: readonly string[]
}

export interface OrderView {
  text: string
  /** `pending` has been waiting for a while, and is still being tried. `failed` is not known to be in force, and will not be tried again. */
  state: 'pending' | 'failed'
}

/** An order that no snapshot can confirm, and that the leader keeps trying. */
export interface PendingOrder {
  verb: string
  name?: string
  at: number
}

/** Those about the meeting, and about these people. */
function factsOf({ state, coHosts }: Decisions, people = state.people): Map<DecisionKey, Decision> {
  const { links, locked, breakouts } = state
  const choice = (on: boolean | undefined, ifOn: string, ifOff: string): Decision => ({
    value: on ?? false,
    verb: on ? ifOn : ifOff,
  })
  const setting = (on: boolean | undefined, name: string): Decision =>
    choice(on, `Turn ${name} on`, `Turn ${name} off`)
  const facts = new Map<DecisionKey, Decision>([
    ['link', { value: links.secrets[0], verb: 'Replace the link' }],
    ['locked', choice(locked, 'Lock the meeting', 'Unlock the meeting')],
    ['waitingRoom', setting(state.waitingRoom, 'the waiting room')],
    ['muteOnEntry', setting(state.muteOnEntry, 'mute on entry')],
    ['audienceOnEntry', setting(state.audienceOnEntry, 'audience on entry')],
    ['lines', setting(state.lines, 'private lines')],
    ['rooms', choice(breakouts.open, 'Open the rooms', 'Close the rooms')],
    ['roomNames', { value: breakouts.names.join('\n'), verb: 'Change the list of rooms' }],
    ['timer', choice(breakouts.closesAt !== undefined, 'Set the timer', 'Cancel the timer')],
  ])
  for (const subject of people) {
    const { signingKey: key, removed, muted, audience, room } = subject
    facts.set(`removed ${key}`, { ...choice(removed, 'Remove', 'Admit'), subject })
    if (removed) continue
    facts.set(`muted ${key}`, { ...choice(muted, 'Mute', 'Lift the mute of'), subject })
    facts.set(`audience ${key}`, {
      ...choice(audience, 'Seat in the audience:', 'Invite to speak:'),
      subject,
    })
    facts.set(`room ${key}`, { value: room, verb: 'Move', subject })
    facts.set(`coHost ${key}`, {
      ...choice(coHosts.includes(key), 'Make a co-host:', 'Revoke the co-host'),
      subject,
    })
  }
  return facts
}

interface Entry extends PendingOrder {
  value: unknown
  clock: LogicalClock
}

/** What this person has ordered as leader. An order is confirmed by a snapshot that has come back, or its failure is shown. */
export class OrderLog {
  /** That of the last own snapshot that came back. */
  confirmed: LogicalClock = [0, 0]
  readonly #entries = new Map<DecisionKey, Entry>()
  #failed: PendingOrder[] = []

  get isEmpty(): boolean {
    return this.#entries.size === 0
  }

  /** Takes the state before and after an order. */
  record(
    was: Decisions,
    is: Decisions,
    clock: LogicalClock,
    at: number,
    nameOf: (record: MemberRecord) => string,
  ): void {
    // Few of thousands have changed, and only theirs are worth putting into words.
    const earlier = new Map(was.state.people.map((person) => [person.signingKey, person]))
    const touched = is.state.people.filter((person) => {
      const old = earlier.get(person.signingKey)
      const certified = [was, is].some(({ coHosts }) => coHosts.includes(person.signingKey))
      return !old || certified || PERSONAL.some((field) => old[field] !== person[field])
    })
    const before = factsOf(
      was,
      touched.flatMap(({ signingKey }) => earlier.get(signingKey) ?? []),
    )
    const after = factsOf(is, touched)
    for (const fact of before.keys()) if (!after.has(fact)) this.#entries.delete(fact)
    for (const [fact, { value, verb, subject }] of after) {
      const changed = before.has(fact) ? before.get(fact)!.value !== value : fact.startsWith('removed')
      if (changed) this.#entries.set(fact, { value, verb, name: subject && nameOf(subject), clock, at })
    }
  }

  decidedAfter(fact: DecisionKey, clock: LogicalClock): boolean {
    const entry = this.#entries.get(fact)
    return entry !== undefined && isLater(entry.clock, clock)
  }

  /** Takes the state as another leader has left it. Whatever it lacks has failed, or been undone. */
  audit(decisions: Decisions): void {
    const facts = factsOf(decisions)
    for (const [fact, entry] of this.#entries) {
      if (facts.get(fact)?.value === entry.value) continue
      this.#entries.delete(fact)
      // Nothing more is due to someone who has been removed since.
      if (facts.has(fact) || fact.startsWith('removed')) this.#failed.push(entry)
    }
  }

  fail(attempts: readonly PendingOrder[]): void {
    this.#failed.push(...attempts)
  }

  /** Nothing more will be learned of these orders. */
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

  view(now: number, attempts: readonly PendingOrder[]): OrderView[] {
    const pending = [...this.#unconfirmed, ...attempts].filter(({ at }) => now - at > OVERDUE_MS)
    return [...describe(this.#failed, 'failed'), ...describe(pending, 'pending')]
  }

  get #unconfirmed(): Entry[] {
    return [...this.#entries.values()].filter(({ clock }) => isLater(clock, this.confirmed))
  }
}

/** One line for each kind, since one click can be an order for thousands. */
function describe(attempts: readonly PendingOrder[], state: OrderView['state']): OrderView[] {
  return [...Map.groupBy(attempts, ({ verb }) => verb)].map(([verb, group]) => {
    const names = group.flatMap(({ name }) => name ?? [])
    const more = names.length > NAMES_SHOWN + 1 ? [`${names.splice(NAMES_SHOWN).length} others`] : []
    return { state, text: `${verb} ${new Intl.ListFormat('en').format([...names, ...more])}`.trim() }
  })
}
