// A guest's record is in session storage, and goes with the tab. While a feature needs it to last, it is also
// kept in local storage, where a new tab can adopt it.
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js'
import { z } from 'zod'
import { isIdentityLocked } from './identity-lock.ts'
import { VisitRecord } from './storage.ts'
import { storedKeys, type StoredValue, storedValue } from './stored-value.ts'

const PREFIX = 'sotto.backup.'
const LIFETIME_MS = 24 * 3600_000
/** The time is rounded down to this, so that a record that has not changed is seldom written again. */
const TIME_STEP_MS = 60_000

const Backup = z.object({ version: z.literal(1), savedAt: z.number(), visit: VisitRecord })
type Backup = z.infer<typeof Backup>

const backupAt = (key: string): StoredValue<Backup> => storedValue('localStorage', key, Backup)
const prefixOf = (meeting: Uint8Array): string => `${PREFIX}${bytesToHex(meeting)}.`

/** The backup of one identity in one meeting. While it exists, no tab has a newer record. */
export class VisitBackup {
  readonly #stored: StoredValue<Backup>

  constructor(meeting: Uint8Array, identity: string) {
    this.#stored = backupAt(prefixOf(meeting) + bytesToHex(sha256(hexToBytes(identity)).subarray(0, 8)))
  }

  read(): VisitRecord | undefined {
    return this.#stored.read()?.visit
  }

  /** `needs` has each feature's answer. While one does not know, a backup is kept up, but none is begun. */
  update(visit: VisitRecord, needs: (boolean | undefined)[]): void {
    const isNeeded = needs.includes(true) || (needs.includes(undefined) && this.read() !== undefined)
    const savedAt = Date.now() - (Date.now() % TIME_STEP_MS)
    if (!isNeeded || !this.#stored.write({ version: 1, savedAt, visit })) this.#stored.remove()
  }
}

export function removeExpiredBackups(): void {
  for (const stored of storedKeys(PREFIX).map(backupAt)) {
    const backup = stored.read()
    if (backup && Math.abs(Date.now() - backup.savedAt) > LIFETIME_MS) stored.remove()
  }
}

/** The newest backup for this meeting whose identity no tab is using. */
export async function findAbandonedVisit(meeting: Uint8Array): Promise<VisitRecord | undefined> {
  removeExpiredBackups()
  const backups = storedKeys(prefixOf(meeting))
    .flatMap((key) => backupAt(key).read() ?? [])
    .sort((a, b) => b.savedAt - a.savedAt)
  const locked = await Promise.all(backups.map(({ visit }) => isIdentityLocked(visit)))
  return backups[locked.indexOf(false)]?.visit
}

/** Returns whether the value was stored. If not, the old one is cut down by `strip`, or failing that removed. */
export function writeOrWithdraw<T>(stored: StoredValue<T>, value: T, strip: (old: T) => T): boolean {
  if (stored.write(value)) return true
  const old = stored.read()
  if (old && JSON.stringify(strip(old)) !== JSON.stringify(old) && !stored.write(strip(old))) stored.remove()
  return false
}
