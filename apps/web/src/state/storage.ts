// What the app keeps in the browser's storage. Keys and fields must stay readable by later versions.
import { bytesToHex } from '@noble/hashes/utils.js'
import { createIdentity, GuestRecord, HostRecord, Identity } from '@sotto/client'
import { z } from 'zod'
import { storedKeys, type StoredValue, storedValue } from './stored-value.ts'

const version = z.literal(1)
const HOST_PREFIX = 'sotto.host.'

/** Who this tab is in one meeting. It survives a reload, and is gone when the tab closes. */
export const VisitRecord = z.object({
  version,
  guest: GuestRecord,
  host: z.boolean(),
  name: z.string(),
  muted: z.boolean(),
  /** Whether a reload goes straight back in. */
  joined: z.boolean(),
  /** Whether it then waits for a meeting that has ended to open again. */
  waits: z.boolean().optional(),
})
export type VisitRecord = z.infer<typeof VisitRecord>

/** Devices are given by id. An empty id means the system's default. */
const SoundChoices = z.object({
  version,
  microphone: z.string(),
  speaker: z.string(),
  noiseSuppression: z.boolean(),
  pushToTalk: z.boolean(),
})
export type SoundChoices = z.infer<typeof SoundChoices>

/** The most recently seen host comes last. */
const KnownHosts = z.object({ version, hosts: z.array(z.object({ key: z.string(), name: z.string() })) })

const Preferences = z.object({ version, name: z.string() })
const ServerToken = z.object({ version, token: z.string() })
const DepartureRecord = z.object({ version, at: z.number() })
export const IdentityRecord = z.object({ version, identity: Identity })

export const preferences = storedValue('localStorage', 'sotto.preferences', Preferences)
export const soundChoices = storedValue('localStorage', 'sotto.sound', SoundChoices)
export const hostIdentity = storedValue('localStorage', 'sotto.identity', IdentityRecord)
export const serverToken = storedValue('localStorage', 'sotto.token', ServerToken)
export const knownHosts = storedValue('localStorage', 'sotto.known-hosts', KnownHosts)

/** When the previous page left its meeting, and whether it reloaded for an upgrade. See reload.ts. */
export const departure = storedValue('sessionStorage', 'sotto.departure', DepartureRecord)
export const upgradeAttempt = storedValue('sessionStorage', 'sotto.upgrade', z.object({ version }))

export const hostRecordOf = (meeting: Uint8Array): StoredValue<HostRecord> =>
  storedValue('localStorage', HOST_PREFIX + bytesToHex(meeting), HostRecord)
export const visitRecordOf = (meeting: Uint8Array): StoredValue<VisitRecord> =>
  storedValue('sessionStorage', `sotto.visit.${bytesToHex(meeting)}`, VisitRecord)

export const hostRecords = (): HostRecord[] =>
  storedKeys(HOST_PREFIX).flatMap((key) => storedValue('localStorage', key, HostRecord).read() ?? [])

export function lastingIdentity(stored: StoredValue<z.infer<typeof IdentityRecord>>): string {
  const record = stored.read() ?? { version: 1, identity: createIdentity() }
  stored.write(record)
  return record.identity
}
