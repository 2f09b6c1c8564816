import { hexToBytes, randomBytes } from '@noble/curves/utils.js'
import {
  LEADER_STATE_ENTRIES_BYTES,
  LEADER_STATE_PAGE_BYTES,
  type LeaderStateEntry,
  type LeaderStatePage,
  type SnapshotNote,
} from '@sotto/protocol'
import type { SealingKey } from '../../crypto/sealing-key.ts'
import { type LeaderState, replicationKeyOf } from '../leader-state.ts'
import { RoundRobinPacker } from './round-robin-packer.ts'
import type { SeatedMember } from './roster.ts'

/** Tells the ledger to one set of people who may take over. Another set needs another briefing, with another key. */
export class StateReplicator {
  /** Standing notes that deliver the key. */
  readonly notes: [key: string, note: SnapshotNote][]
  readonly #listeners: readonly SeatedMember[]
  readonly #key: SealingKey
  readonly #packer = new RoundRobinPacker<LeaderStateEntry>(LEADER_STATE_ENTRIES_BYTES)

  constructor(listeners: readonly SeatedMember[]) {
    const secret = randomBytes(32)
    this.#listeners = listeners
    this.#key = replicationKeyOf(secret)
    this.notes = listeners.map(({ record: { member }, pair }) => {
      const body = pair.sealGroupKey('state', secret)
      return [`ledger-key ${body.join()}`, { type: 'leader-state-key', member, body }]
    })
  }

  isFor(listeners: readonly SeatedMember[]): boolean {
    return (
      listeners.length === this.#listeners.length && listeners.every((one, i) => one === this.#listeners[i])
    )
  }

  nextPage(ledger: LeaderState): Uint8Array {
    const { waitingRoom, muteOnEntry, audienceOnEntry = false, locked, breakouts, endedEra = 0 } = ledger
    const entries = this.#packer.next(entriesOf(ledger))
    const page: LeaderStatePage = {
      whole: this.#packer.allSent,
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
function entriesOf({
  links,
  permit,
  doorKey,
  breakouts,
  people,
}: LeaderState): Map<string, LeaderStateEntry> {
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
      ['entry-rules-key', version, hexToBytes(secret)],
    ]),
    ...breakouts.names.map((name, i): [string, LeaderStateEntry] => [
      `room ${i} ${name}`,
      ['room', i + 1, name],
    ]),
    ...personal(false),
  ])
}
