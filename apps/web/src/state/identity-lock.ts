// A duplicated tab copies session storage, and so the guest's identity. A Web Lock shows that it is in use.
import type { VisitRecord } from './storage.ts'

/** After a reload, the previous page may take a moment to release its lock. */
const LOCK_TIMEOUT_MS = 1500

/** Every tab of the origin can list the names of locks, so the key is hashed. */
async function lockOf({ guest }: VisitRecord): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(guest.identity))
  return `sotto.seat.${new Uint8Array(digest).join('.')}`
}

/** Holds the lock until `signal` aborts, or another tab takes it. */
export async function lockIdentity(visit: VisitRecord, signal: AbortSignal): Promise<void> {
  const released = new Promise((resolve) => signal.addEventListener('abort', resolve))
  const name = await lockOf(visit)
  if (!signal.aborted) await navigator.locks.request(name, { steal: true }, () => released).catch(() => {})
}

/** Also false where the browser forbids locks, since it then forbids storage too. */
export async function isIdentityLocked(visit: VisitRecord): Promise<boolean> {
  const name = await lockOf(visit)
  const signal = AbortSignal.timeout(LOCK_TIMEOUT_MS)
  return navigator.locks.request(name, { signal }, () => false).catch(() => signal.aborted)
}
