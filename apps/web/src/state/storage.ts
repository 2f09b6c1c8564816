// What the browser keeps. Each value has a version.
import { bytesToHex } from '@noble/hashes/utils.js'
import { GuestRecord, HostRecord, Identity } from '@sotto/client'
import { z } from 'zod'
import { storedKeys, type StoredValue, storedValue } from './stored-value.ts'

const version = z.literal(1)
const HOST_PREFIX = 'sotto.host.'

/** Who this tab is in one meeting. It outlasts a reload, and not the tab. */
const VisitRecord = z.object({
  version,
  guest: GuestRecord,
  host: z.boolean(),
  name: z.string(),
  muted: z.boolean(),
  /** Whether a reload goes straight back in. */
  joined: z.boolean(),
})
export type VisitRecord = z.infer<typeof VisitRecord>

/** A device is named by its id, and the system's choice by an empty one. */
const SoundChoices = z.object({
  version,
  microphone: z.string(),
  speaker: z.string(),
  noiseSuppression: z.boolean(),
  pushToTalk: z.boolean(),
})
export type SoundChoices = z.infer<typeof SoundChoices>

/** The last one met comes last. */
const KnownHosts = z.object({ version, hosts: z.array(z.object({ key: z.string(), name: z.string() })) })

export const preferences = storedValue(
  'localStorage',
  'sotto.preferences',
  z.object({ version, name: z.string() }),
)
export const soundChoices = storedValue('localStorage', 'sotto.sound', SoundChoices)
export const hostIdentity = storedValue(
  'localStorage',
  'sotto.identity',
  z.object({ version, identity: Identity }),
)
export const serverToken = storedValue(
  'localStorage',
  'sotto.token',
  z.object({ version, token: z.string() }),
)
export const knownHosts = storedValue('localStorage', 'sotto.known-hosts', KnownHosts)

/** When this tab's last page left its meeting, and whether it reloaded itself for an upgrade. The next page takes both. */
export const departure = storedValue(
  'sessionStorage',
  'sotto.departure',
  z.object({ version, at: z.number() }),
)
export const upgradeAttempt = storedValue('sessionStorage', 'sotto.upgrade', z.object({ version }))

export const hostRecordOf = (meeting: Uint8Array): StoredValue<HostRecord> =>
  storedValue('localStorage', HOST_PREFIX + bytesToHex(meeting), HostRecord)
export const visitRecordOf = (meeting: Uint8Array): StoredValue<VisitRecord> =>
  storedValue('sessionStorage', `sotto.visit.${bytesToHex(meeting)}`, VisitRecord)

export const hostRecords = (): HostRecord[] =>
  storedKeys(HOST_PREFIX).flatMap((key) => storedValue('localStorage', key, HostRecord).read() ?? [])
