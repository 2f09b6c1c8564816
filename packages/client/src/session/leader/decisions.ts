import type { LeaderState, MemberRecord } from '../leader-state.ts'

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
  | 'roomNames'
  | 'timer'
  | `${PersonalDecision} ${string}`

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

/** Lists the decisions about the meeting and about these people, each with the words for its order. */
export function indexDecisions(
  { state, coHosts }: Decisions,
  people = state.people,
): Map<DecisionKey, Decision> {
  const { links, locked, breakouts } = state
  const choice = (on: boolean | undefined, ifOn: string, ifOff: string): Decision => ({
    value: on ?? false,
    verb: on ? ifOn : ifOff,
  })
  const setting = (on: boolean | undefined, name: string): Decision =>
    choice(on, `Turn ${name} on`, `Turn ${name} off`)
  const byKey = new Map<DecisionKey, Decision>([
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
    const add = (name: PersonalDecision, decision: Decision): unknown =>
      byKey.set(`${name} ${key}`, { ...decision, subject })
    add('removed', choice(removed, 'Remove', 'Admit'))
    if (removed) continue
    add('muted', choice(muted, 'Mute', 'Lift the mute of'))
    add('audience', choice(audience, 'Seat in the audience:', 'Invite to speak:'))
    add('room', { value: room, verb: 'Move' })
    add('coHost', choice(coHosts.includes(key), 'Make a co-host:', 'Revoke the co-host'))
  }
  return byKey
}
