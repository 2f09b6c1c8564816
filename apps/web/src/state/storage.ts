// What the browser keeps. Each value has a version.
import { GuestRecord, HostRecord, Identity } from '@sotto/client'
import { z } from 'zod'
import { type Slot, slot, storedKeys } from './slot.ts'

const version = z.literal(1)
const HOST_PREFIX = 'sotto.host.'

/** Who this tab is in one meeting. It outlasts a reload, and not the tab. */
const Visit = z.object({
  version,
  guest: GuestRecord,
  host: z.boolean(),
  name: z.string(),
  muted: z.boolean(),
  /** Whether a reload goes straight back in. */
  joined: z.boolean(),
})
export type Visit = z.infer<typeof Visit>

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

const idOf = (meeting: Uint8Array): string =>
  Array.from(meeting, (byte) => byte.toString(16).padStart(2, '0')).join('')

export const preferences = slot('localStorage', 'sotto.preferences', z.object({ version, name: z.string() }))
export const soundChoices = slot('localStorage', 'sotto.sound', SoundChoices)
export const hostIdentity = slot('localStorage', 'sotto.identity', z.object({ version, identity: Identity }))
export const serverToken = slot('localStorage', 'sotto.token', z.object({ version, token: z.string() }))
export const contactIdentity = slot(
  'localStorage',
  'sotto.contact-key',
  z.object({ version, identity: Identity }),
)
export const knownHosts = slot('localStorage', 'sotto.known-hosts', KnownHosts)

/** When this tab's last page left its meeting, and whether it reloaded itself for an upgrade. The next page takes both. */
export const departure = slot('sessionStorage', 'sotto.departure', z.object({ version, at: z.number() }))
export const upgradeAttempt = slot('sessionStorage', 'sotto.upgrade', z.object({ version }))

export const hostRecordOf = (meeting: Uint8Array): Slot<HostRecord> =>
  slot('localStorage', HOST_PREFIX + idOf(meeting), HostRecord)
export const visitOf = (meeting: Uint8Array): Slot<Visit> =>
  slot('sessionStorage', `sotto.visit.${idOf(meeting)}`, Visit)

export const hostRecords = (): HostRecord[] =>
  storedKeys(HOST_PREFIX).flatMap((key) => slot('localStorage', key, HostRecord).read() ?? [])
