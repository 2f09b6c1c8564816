import {
  LEADER_STATE_ENTRIES_BYTES,
  LEADER_STATE_PAGE_BYTES,
  type LeaderStateEntry,
  type LeaderStatePage,
  type SnapshotNote,
} from '@sotto/protocol'
import { hexToBytes, randomBytes, type SealingKey } from '../crypto.ts'
import type { Ledger } from '../ledger.ts'
import { ledgerKeyOf } from '../understudy.ts'
import { Bulletin } from './bulletin.ts'
import type { Attendee } from './roster.ts'

/** Tells the ledger to one set of people who may take over. Another set needs another briefing, with another key. */
export class Briefing {
  /** Standing notes that deliver the key. */
  readonly notes: [key: string, note: SnapshotNote][]
  readonly #listeners: readonly Attendee[]
  readonly #key: SealingKey
  readonly #bulletin = new Bulletin<LeaderStateEntry>(LEADER_STATE_ENTRIES_BYTES)

  constructor(listeners: readonly Attendee[]) {
    const secret = randomBytes(32)
    this.#listeners = listeners
    this.#key = ledgerKeyOf(secret)
    this.notes = listeners.map(({ known: { member }, pair }) => {
      const body = pair.sealGroupKey('ledger', secret)
      return [`ledger-key ${body.join()}`, { type: 'ledger-key', member, body }]
    })
  }

  isFor(listeners: readonly Attendee[]): boolean {
    return (
      listeners.length === this.#listeners.length && listeners.every((one, i) => one === this.#listeners[i])
    )
  }

  nextPage(ledger: Ledger): Uint8Array {
    const { waitingRoom, muteOnEntry, audienceOnEntry = false, locked, breakouts, endedEra = 0 } = ledger
    const entries = this.#bulletin.next(entriesOf(ledger))
    const page: LeaderStatePage = {
      whole: this.#bulletin.whole,
      waitingRoom,
      muteOnEntry,
      locked,
      audienceOnEntry,
      endedEra,
      rooms: breakouts.names.length,
      open: breakouts.open,
      entries,
    }
    return this.#key.seal(page, LEADER_STATE_PAGE_BYTES)
  }
}

/** The most urgent first. */
function entriesOf({ links, permit, doorKey, breakouts, people }: Ledger): Map<string, LeaderStateEntry> {
  const personal = (removed: boolean): [string, LeaderStateEntry][] =>
    people
      .filter((person) => person.removed === removed)
      .map(({ member, signingKey, nameHash, muted, room, roomNow, audience = false }) => [
        [member, signingKey, nameHash, room, roomNow, muted, audience, removed].join(),
        [
          member,
          hexToBytes(signingKey),
          nameHash ? hexToBytes(nameHash) : null,
          room,
          roomNow,
          muted,
          audience,
          removed,
        ],
      ])
  return new Map<string, LeaderStateEntry>([
    [
      links.secrets[0]!,
      ['link', links.replaced, links.secrets.map(hexToBytes), permit ? hexToBytes(permit) : null],
    ],
    ...personal(true),
    ...(doorKey ? [doorKey] : []).map(({ version, secret }): [string, LeaderStateEntry] => [
      secret,
      ['door-key', version, hexToBytes(secret)],
    ]),
    ...breakouts.names.map((name, i): [string, LeaderStateEntry] => [
      `room ${i} ${name}`,
      ['room', i + 1, name],
    ]),
    ...personal(false),
  ])
}
