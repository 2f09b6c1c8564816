// What a client reads back from its storage, or from a file.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { bytesToHex } from '@noble/curves/utils.js'
import {
  GuestRecord,
  HostRecord,
  inviteLinkOf,
  KeyFileError,
  meetingOf,
  mergeRecords,
  readKeyFile,
} from '@sotto/client'
import { HandoverEvidence, LeaderTrust } from '@sotto/client/testing'
import { DEFAULT_SETTINGS, Handover, LIMITS, NAME_HASH_BYTES, orUndefined, pack } from '@sotto/protocol'
import type { Random } from '../../random.ts'
import { stateless, type Target } from '../fuzzer.ts'
import { mutateJson, mutatePacked } from '../mutate-value.ts'
import { CHARTER, CO_HOST, DATE, ENDORSEMENT, filled, HANDOVER, MEETING, WELCOME } from '../samples.ts'

const hex = (length: number, byte?: number): string => bytesToHex(filled(length, byte))

const HOST_RECORD: HostRecord = {
  version: 1,
  title: 'Board',
  meetingKey: hex(32, 1),
  identity: hex(32, 3),
  settings: DEFAULT_SETTINGS,
  charter: { version: 1, coHosts: [{ key: bytesToHex(CO_HOST.publicKey), expires: 2 * DATE }] },
  term: 1,
  ledger: {
    clock: [DATE, 4],
    base: [DATE - 1, 2],
    endedEra: DATE - 9,
    doorKey: { version: 1, secret: hex(32) },
    links: { secrets: [hex(20)], replaced: 0 },
    permit: hex(32),
    waitingRoom: true,
    muteOnEntry: false,
    locked: false,
    breakouts: { names: ['Garden'], open: true, closesAt: 1000 },
    lastEpoch: 1,
    people: [
      {
        signingKey: hex(32),
        member: 2,
        nameHash: hex(NAME_HASH_BYTES),
        muted: false,
        room: 1,
        roomNow: 1,
        removed: false,
      },
    ],
  },
}

const CREDENTIALS = { charter: CHARTER, endorsement: ENDORSEMENT }
const EVIDENCE = {
  version: 1,
  ticket: WELCOME.ticket,
  membership: WELCOME.membership,
  removals: HANDOVER.removals,
}
const GUEST_RECORD: GuestRecord = {
  version: 1,
  identity: hex(32, 2),
  credentials: bytesToHex(pack(CREDENTIALS)),
  evidence: bytesToHex(pack(EVIDENCE)),
  term: 1,
}

/** Its sealed part is arbitrary bytes, since `readKeyFile` does not decrypt it. */
const KEY_FILE = {
  format: 'sotto-host-keys',
  version: 1,
  salt: hex(16),
  checksum: createHash('sha256').update(filled(16)).update(filled(100)).digest('hex').slice(0, 16),
  sealed: Buffer.from(filled(100)).toString('base64'),
}

const mutatedHex = (sample: object, random: Random): string => bytesToHex(mutatePacked(sample, random))
const hostJson = (random: Random): string => mutateJson(HOST_RECORD, random)

function guestJson(random: Random): string {
  if (random.oneIn(2)) return mutateJson({ ...GUEST_RECORD, ledger: HOST_RECORD.ledger }, random)
  return JSON.stringify({ ...GUEST_RECORD, credentials: mutatedHex(CREDENTIALS, random) })
}

const stored = <Record>(
  name: string,
  schema: { safeParse(value: unknown): { data?: Record } },
  mutated: (random: Random) => string,
  resume?: (record: Record) => void,
): Target =>
  stateless({
    name,
    oneIn: resume && 50,
    next: mutated,
    feed(json) {
      const record = schema.safeParse(orUndefined(() => JSON.parse(json) as unknown)).data
      if (record) resume?.(record)
      return record !== undefined
    },
  })

function resumeAsHost(record: HostRecord): void {
  const trust = new LeaderTrust(meetingOf(record), record, () => DATE)
  assert.ok(trust.mayLead(trust.meetingKey!.publicKey))
  inviteLinkOf(HostRecord.parse(mergeRecords(record, HOST_RECORD)), 'https://meet.example/')
}

function resumeAsGuest(record: GuestRecord): void {
  const { packed } = new LeaderTrust(MEETING, record, () => DATE)
  assert.ok(packed === undefined || packed === GUEST_RECORD.credentials, 'Only what the host signed is kept')
}

export const RECORD_TARGETS: Target[] = [
  stateless({
    name: 'readKeyFile',
    refusal: KeyFileError,
    next: (random) => mutateJson(KEY_FILE, random),
    feed(text) {
      assert.deepEqual(readKeyFile(text), { salt: filled(16), sealed: filled(100) })
      return true
    },
  }),
  stateless({
    name: 'HandoverEvidence',
    oneIn: 2,
    next: (random) => mutatedHex(EVIDENCE, random),
    feed(packed) {
      const evidence = new HandoverEvidence(packed)
      const { handover, size } = evidence.prepare(LIMITS.messageBytes, 0)
      assert.ok(pack(Handover.parse(handover)).length < size, 'What was stored can be handed over')
      assert.equal(new HandoverEvidence(evidence.packed).packed, evidence.packed)
      return handover.removals.length > 0
    },
  }),
  stored('HostRecord', HostRecord, hostJson),
  stored('HostRecord, then Authority', HostRecord, hostJson, resumeAsHost),
  stored('GuestRecord', GuestRecord, guestJson),
  stored('GuestRecord, then Authority', GuestRecord, guestJson, resumeAsGuest),
]
