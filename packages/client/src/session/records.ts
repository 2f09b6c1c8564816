// What a person stores, as JSON, in order to come back to a meeting. These formats must stay readable.
import { bytesToHex, hexToBytes, randomBytes } from '@noble/curves/utils.js'
import {
  formatInvite,
  type Invite,
  isLater,
  LIMITS,
  type LogicalClock,
  meetingIdOf,
  permitFor,
  Settings,
  Signer,
  u32,
} from '@sotto/protocol'
import { z } from 'zod'
import { deriveStoredKey } from '../crypto/kdf.ts'
import { withNewerDocuments } from './document-versions.ts'
import { withRoomsOfRoll } from './documents.ts'
import { clockOf, createLeaderState, hexString, LeaderState, mergeLinks } from './leader-state.ts'

/** A secret signing key, in hex. Whoever keeps it is recognised when they come back. */
export const Identity = hexString(32)

export function createIdentity(): string {
  return bytesToHex(randomBytes(32))
}

/** Derives a key for each name from one identity. Nobody can tell that two of them belong together. */
export function contactKeyFor(identity: string, name: string): string {
  return bytesToHex(deriveStoredKey(hexToBytes(identity), 'contact key', name))
}

const PackedHex = z.hex().refine(({ length }) => length % 2 === 0)

/** What features keep through a reload. Each packs its own, with a version. It is for one device only. */
const FeatureRecord = z.object({ polls: PackedHex.optional() })
export type FeatureRecord = z.infer<typeof FeatureRecord>

/** For a copy that will fall behind. A trustee who came back with it could approve a second set of ballots. */
export const withoutFeatureState = <T extends FeatureRecord>(record: T): T => ({
  ...record,
  polls: undefined,
})

/** All that a host needs in order to lead the same meeting again. */
export const HostRecord = z.object({
  version: z.literal(1),
  /** For the host's own list. Nobody else sees it. */
  title: z.string().max(LIMITS.nameLength),
  /** Milliseconds since 1970. */
  created: z.int().min(0).max(8.64e15).optional(),
  /** This meeting's own key. The server knows its public half. */
  meetingKey: Identity,
  /** The host's key, which may serve many meetings. Only members know its public half. */
  identity: Identity,
  settings: Settings,
  charter: z.object({
    version: z.int().min(0),
    coHosts: z.array(z.object({ key: hexString(32), expires: z.int().min(0) })).max(LIMITS.coHosts),
  }),
  /** The last term in which the host led. */
  term: u32,
  /** They have handed the lead to a co-host, so a reload does not take it back. */
  delegated: z.boolean().optional(),
  ledger: LeaderState,
  ...FeatureRecord.shape,
})
export type HostRecord = z.infer<typeof HostRecord>

export const GuestRecord = z.object({
  version: z.literal(1),
  identity: Identity,
  /** The newest charter that this guest has seen, packed, so that a reload forgets no revocation. */
  credentials: PackedHex.optional(),
  /** Their packed `HandoverEvidence`: their ticket and membership, and the removals that they have seen. */
  evidence: PackedHex.optional(),
  /** A co-host's copy of the leader's state. */
  ledger: LeaderState.optional(),
  /** Set only while they lead. */
  term: u32.optional(),
  ...FeatureRecord.shape,
})
export type GuestRecord = z.infer<typeof GuestRecord>

/** Guests recognise a host who passes the same `identity` for each of their meetings. */
export function createHostRecord(settings: Settings, identity: string = createIdentity()): HostRecord {
  return {
    version: 1,
    title: '',
    meetingKey: createIdentity(),
    identity,
    settings,
    charter: { version: 0, coHosts: [] },
    term: 0,
    ledger: createLeaderState(),
  }
}

export function createGuestRecord(): GuestRecord {
  return { version: 1, identity: createIdentity() }
}

export function meetingOf({ meetingKey }: HostRecord): Uint8Array {
  return meetingIdOf(new Signer(hexToBytes(meetingKey)).publicKey)
}

/** For a server that asks for a token. Stores only a permit for this meeting, since co-hosts get a copy. */
export function withToken(record: HostRecord, token: string): HostRecord {
  const permit = bytesToHex(permitFor(token.trim(), meetingOf(record)))
  return { ...record, ledger: { ...record.ledger, permit } }
}

/** Records that have no clock come before all that have one, and are ordered by their last epoch. */
const positionOf = ({ ledger }: HostRecord): LogicalClock => ledger.clock ?? [0, ledger.lastEpoch]

/** Merges two copies of a record. Neither can undo the other's revocations, removals or new link. */
export function mergeRecords(a: HostRecord, b: HostRecord): HostRecord {
  const [later, earlier] = isLater(positionOf(b), positionOf(a)) ? [b, a] : [a, b]
  const endedSince = (later.ledger.endedEra ?? -1) >= clockOf(earlier.ledger)[0]
  const removed = earlier.ledger.people.filter((person) => person.removed && !endedSince)
  const people = new Map([...later.ledger.people, ...removed].map((person) => [person.signingKey, person]))
  const written = withNewerDocuments(later.ledger, earlier.ledger)
  const { breakouts, documents } = later.ledger
  const newRoll = written.documents?.roll === documents?.roll ? undefined : written.documents?.roll
  const names = withRoomsOfRoll(breakouts.names, newRoll, earlier.ledger.breakouts.names)
  return {
    ...later,
    title: later.title || earlier.title,
    charter: later.charter.version >= earlier.charter.version ? later.charter : earlier.charter,
    ledger: {
      ...later.ledger,
      links: mergeLinks(later.ledger.links, earlier.ledger.links),
      ...written,
      breakouts: { ...breakouts, names },
      permit: later.ledger.permit ?? earlier.ledger.permit,
      people: [...people.values()],
    },
  }
}

export function inviteOf(record: HostRecord, appUrl: string): Invite {
  return inviteIn(record.ledger, { appUrl, meeting: meetingOf(record) })
}

export function inviteIn(
  { links, documents }: Pick<LeaderState, 'links' | 'documents'>,
  { appUrl, meeting }: Pick<Invite, 'appUrl' | 'meeting'>,
): Invite {
  const { title, startsAt } = documents?.details ?? {}
  return { appUrl, meeting, secret: hexToBytes(links.secrets[0]!), title, startsAt }
}

export function inviteLinkOf(record: HostRecord, appUrl: string): string {
  return formatInvite(inviteOf(record, appUrl))
}
