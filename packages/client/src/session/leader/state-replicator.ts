import { bytesToHex, hexToBytes, randomBytes } from '@noble/curves/utils.js'
import {
  type Documents,
  LEADER_STATE_ENTRIES_BYTES,
  LEADER_STATE_PAGE_BYTES,
  type LeaderStateEntry,
  type LeaderStatePage,
  type Part,
  type SnapshotNote,
  toParts,
  WAITING_SHOWN_TO_CO_HOSTS,
} from '@sotto/protocol'
import type { SealingKey } from '../../crypto/sealing-key.ts'
import type { ChairSource } from '../chair-source.ts'
import { DOCUMENT_NAMES } from '../document-versions.ts'
import { type LeaderState, type MemberRecord, replicationKeyOf } from '../leader-state.ts'
import type { SeatedMember } from './roster.ts'
import { SnapshotItemPacker } from './snapshot-item-packer.ts'

/** Sends the leader's state to its successors, under a new key whenever they change, to shut out revoked co-hosts. */
export class StateReplicator {
  /** Repeated notes that deliver the key to each of them. */
  readonly notes: [key: string, note: SnapshotNote][]
  readonly #successors: readonly SeatedMember[]
  readonly #key: SealingKey
  readonly #documents = new Map<keyof Documents, { value: unknown; parts: Part[] }>()
  readonly #packer = new SnapshotItemPacker<LeaderStateEntry>(LEADER_STATE_ENTRIES_BYTES)

  constructor(successors: readonly SeatedMember[]) {
    const secret = randomBytes(32)
    this.#successors = successors
    this.#key = replicationKeyOf(secret)
    this.notes = successors.map(({ record: { member }, pair }) => {
      const body = pair.sealGroupKey('state', secret)
      return [`state key ${bytesToHex(body)}`, { type: 'leader-state-key', member, body }]
    })
  }

  isFor(successors: readonly SeatedMember[]): boolean {
    const own = this.#successors
    return successors.length === own.length && successors.every((seated, i) => seated === own[i])
  }

  nextPage(state: LeaderState, chair?: ChairSource): Uint8Array {
    const { waitingRoom, muteOnEntry, audienceOnEntry = false, locked, breakouts, endedEra = 0 } = state
    const { roll, ...others } = state.documents ?? {}
    const decisions = entriesOf(state)
    const [shortDocuments, longDocuments] = [this.#documentEntries(others), this.#documentEntries({ roll })]
    // A long roll takes minutes, so it goes last, and nobody needs it in order to take over.
    const entries = this.#packer.next(
      new Map([...decisions, ...shortDocuments, ...(chair ? chairEntriesOf(chair) : []), ...longDocuments]),
    )
    const page: LeaderStatePage = {
      whole: [...decisions.keys()].every((key) => this.#packer.hasSent(key)),
      versions: state.documentVersions ?? {},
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

  #documentEntries(documents: Documents): [string, LeaderStateEntry][] {
    return DOCUMENT_NAMES.flatMap((name) => {
      const value = documents[name]
      if (value === undefined) return []
      if (this.#documents.get(name)?.value !== value)
        this.#documents.set(name, { value, parts: toParts(value) })
      return this.#documents
        .get(name)!
        .parts.map((part): [string, LeaderStateEntry] => [
          `${part.id} ${part.index}`,
          ['document', name, part],
        ])
    })
  }
}

function chairEntriesOf({
  waiting,
  waitingCount,
  placesLeft,
  knocks,
}: ChairSource): [string, LeaderStateEntry][] {
  const shown = waiting.slice(0, WAITING_SHOWN_TO_CO_HOSTS)
  const entries: LeaderStateEntry[] = [
    ['chair', { tickets: shown.map(({ ticket }) => ticket), waitingCount, placesLeft, knocks }],
    ...shown.map((person): LeaderStateEntry => ['waiting', person]),
  ]
  return entries.map((entry) => [JSON.stringify(entry), entry])
}

/** The most urgent first. Each entry's key changes whenever the entry does. */
function entriesOf(state: LeaderState): Map<string, LeaderStateEntry> {
  const { links, permit, doorKey, breakouts, people } = state
  const { secrets, replaced } = links
  const entries = new Map<string, LeaderStateEntry>()
  const addPerson = (person: MemberRecord): void => {
    const { member, signingKey, nameHash, room, roomNow, muted, audience = false, removed } = person
    const rest = [room, roomNow, muted, audience, removed, person.alias ?? null, person.pass ?? null] as const
    const entry: LeaderStateEntry = [member, hexToBytes(signingKey), optionalBytes(nameHash), ...rest]
    entries.set([member, signingKey, nameHash, ...rest].join(), entry)
  }
  entries.set(secrets[0]!, ['link', replaced, secrets.map(hexToBytes), optionalBytes(permit)])
  for (const person of people) if (person.removed) addPerson(person)
  if (doorKey) entries.set(doorKey.secret, ['entry-rules-key', doorKey.version, hexToBytes(doorKey.secret)])
  breakouts.names.forEach((name, i) => entries.set(`room ${i} ${name}`, ['room', i + 1, name]))
  for (const person of people) if (!person.removed) addPerson(person)
  return entries
}

const optionalBytes = (hex: string | undefined): Uint8Array | null => (hex ? hexToBytes(hex) : null)
