import {
  LEDGER_ENTRIES_BYTES,
  LEDGER_PAGE_BYTES,
  type LedgerEntry,
  type LedgerPage,
  type Note,
} from '@sotto/protocol'
import { hexToBytes, randomBytes, type SealingKey } from '../crypto.ts'
import type { Ledger } from '../ledger.ts'
import { ledgerKeyOf } from '../understudy.ts'
import { Bulletin } from './bulletin.ts'
import type { Attendee } from './roster.ts'

/** Tells the ledger to one set of people who may take over. Another set needs another briefing, with another key. */
export class Briefing {
  /** Standing notes that deliver the key. */
  readonly notes: [key: string, note: Note][]
  readonly #listeners: readonly Attendee[]
  readonly #key: SealingKey
  readonly #bulletin = new Bulletin<LedgerEntry>(LEDGER_ENTRIES_BYTES)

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
    const page: LedgerPage = {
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
    return this.#key.seal(page, LEDGER_PAGE_BYTES)
  }
}

/** The most urgent first. */
function entriesOf({ links, permit, doorKey, breakouts, people }: Ledger): Map<string, LedgerEntry> {
  const personal = (removed: boolean): [string, LedgerEntry][] =>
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
  return new Map<string, LedgerEntry>([
    [
      links.secrets[0]!,
      ['link', links.replaced, links.secrets.map(hexToBytes), permit ? hexToBytes(permit) : null],
    ],
    ...personal(true),
    ...(doorKey ? [doorKey] : []).map(({ version, secret }): [string, LedgerEntry] => [
      secret,
      ['door-key', version, hexToBytes(secret)],
    ]),
    ...breakouts.names.map((name, i): [string, LedgerEntry] => [`room ${i} ${name}`, ['room', i + 1, name]]),
    ...personal(false),
  ])
}
